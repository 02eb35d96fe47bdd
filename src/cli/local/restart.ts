import { isListening } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";
import up from "./up.ts";

export default async function restart(call: LocalCall): Promise<undefined> {
  if (await isListening(call.paths.socket)) {
    await call.withServer(({ client, closed }) => client.request("restart", {}).then(closed));
  }
  await up(call);
}
