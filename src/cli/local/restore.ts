import { existsSync } from "node:fs";
import type { OutputOf } from "../../protocol/command.ts";
import type { Commands } from "../../protocol/commands/index.ts";
import { bringUp } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";

/** After a reboot there is no server either. */
export default async function restore({ input, paths, dist, print, withServer }: LocalCall): Promise<number> {
  if (!existsSync(paths.stopped)) await bringUp(dist, paths);
  const { result, text } = await withServer(({ client }) => client.call("restore", input, { text: true }), {
    waits: true,
  });
  print(result, text);
  return (result as OutputOf<Commands["restore"]>).sessions.some(({ state }) => state === "failed") ? 1 : 0;
}
