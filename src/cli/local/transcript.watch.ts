import { createInterface } from "node:readline";
import type { Client } from "../../protocol/client.ts";
import { lastPart } from "../../protocol/glance.ts";
import { Refusal, reasonOf } from "../../protocol/refusal.ts";
import { type Attachment, attachScreen } from "../attach-screen.ts";
import type { LocalCall } from "../local-command.ts";

async function attachTo(client: Client, { who, limit }: { who: string; limit?: number }): Promise<Attachment> {
  const { id, position, box } = await client.request("actor.show", { who });
  if (position === "train") throw new Refusal("no-agent", `${who} is a train. See: sb train log`);
  const outcome = (request: Promise<unknown>): Promise<string | undefined> =>
    request.then(
      () => undefined,
      (error: unknown) => `sb: ${reasonOf(error)}`,
    );
  return {
    watch: (onItem) => client.request("transcript.watch", { who: id, limit }, { text: true, onItem }),
    watchState: (onState) =>
      client.request(
        "net.watch",
        { boxes: box !== undefined },
        {
          onItem({ actors }) {
            const actor = actors.find((candidate) => candidate.id === id);
            const states = actor?.states.map(lastPart).join(", ");
            if (actor) onState(`${actor.name} · ${states}`);
          },
        },
      ),
    steer: (message) => outcome(client.request("send", { to: id, message })),
    interrupt: () => outcome(client.request("actor.stop", { who: id })),
  };
}

/** Through pipes: entries out, lines in, until the process is stopped. */
async function attachPipes(attachment: Attachment, print: LocalCall["print"]): Promise<unknown> {
  const lines = createInterface({ input: process.stdin }).on("line", async (line) => {
    const refusal = line.trim() && (await attachment.steer(line));
    if (refusal) print({ type: "refused", text: refusal }, refusal);
  });
  return attachment.watch(print).finally(() => lines.close());
}

export default async function attach({
  input,
  json,
  print,
  withServer,
}: LocalCall<{ who: string; limit?: number }>): Promise<undefined> {
  const onTerminal = !json && process.stdin.isTTY && process.stdout.isTTY;
  await withServer(
    async ({ client }) => {
      const attachment = await attachTo(client, input);
      return onTerminal ? attachScreen(attachment) : attachPipes(attachment, print);
    },
    { waits: true },
  );
}
