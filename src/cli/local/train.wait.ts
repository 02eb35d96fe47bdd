import type { TrainStatus } from "../../protocol/commands/train.ts";
import { printable } from "../../protocol/printable.ts";
import type { LocalCall } from "../local-command.ts";

/** Progress goes to stderr, so that stdout holds the result alone. */
export default async function wait({ input, json, print, withServer }: LocalCall): Promise<number> {
  const onItem = (line: unknown): void => void (json || process.stderr.write(`${printable(String(line))}\n`));
  const { result, text } = await withServer(({ client }) => client.call("train.wait", input, { text: !json, onItem }), {
    waits: true,
  });
  print(result, text);
  // So that `sb train wait && deploy` does not deploy.
  return (result as TrainStatus).trains.some(({ hold }) => hold) ? 1 : 0;
}
