import { viewOf } from "../../../actors/runtime/actor.ts";
import type { Runtime } from "../../../actors/runtime/runtime.ts";
import { counted } from "../../../machines/words.ts";
import type { ServerStatus, serverCommands } from "../../protocol/commands/server.ts";
import { manifest } from "../../protocol/manifest.ts";
import type { Paths } from "../../protocol/paths.ts";
import { stoppedText } from "../../protocol/start-server.ts";
import type { Handlers } from "../handler.ts";
import type { Lifecycle } from "../lifecycle.ts";

function statusText({ pid, version, url, positions, waiting }: ServerStatus): string {
  const counts = Object.entries(positions).map(([position, count]) => counted(count, position));
  return [
    `Straw Boss ${version} is running (pid ${pid}): ${counts.join(", ") || "no agents yet; start pi to add one"}.`,
    ...(url ? [`Page: ${url}`] : []),
    ...waiting.map(({ name, attention }) => `Waits for you, ${name}: ${attention?.text}`),
  ].join("\n");
}

export function serverHandlers(
  runtime: Runtime,
  lifecycle: Lifecycle,
  page: { url: string },
  paths: Paths,
): Handlers<typeof serverCommands> {
  return {
    status: {
      run({ caller }) {
        const actors = runtime.actors.all();
        const positions: Record<string, number> = {};
        for (const {
          about: { position },
        } of actors)
          if (position) positions[position] = (positions[position] ?? 0) + 1;
        const url = caller.role === "boss" && caller.door !== "phone" ? page.url : null;
        const waiting = actors
          .filter(({ about, supervision }) => about.attention || supervision)
          .map(viewOf)
          .filter(({ attention }) => attention);
        return { running: true, pid: process.pid, version: manifest.version, url, positions, waiting };
      },
      text: statusText,
    },
    stop: {
      async run() {
        await lifecycle.stop();
        return { running: false };
      },
      text: () => stoppedText(paths),
    },
    restart: {
      run() {
        lifecycle.reload();
        return null;
      },
      text: () => "Restarting.",
    },
  };
}
