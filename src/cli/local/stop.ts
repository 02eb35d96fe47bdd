import { mkdirSync, writeFileSync } from "node:fs";
import { isListening, stoppedText } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";

export default async function stop({ paths, withServer, print }: LocalCall): Promise<undefined> {
  if (await isListening(paths.socket)) {
    await withServer(({ client, closed }) => client.request("stop", {}).then(closed), { waits: true });
  } else {
    mkdirSync(paths.state, { recursive: true, mode: 0o700 });
    writeFileSync(paths.stopped, "", { mode: 0o600 });
  }
  print({ running: false }, stoppedText(paths));
}
