import { setTimeout as sleep } from "node:timers/promises";
import { isListening } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";
import up from "./up.ts";

export default async function restart(call: LocalCall): Promise<undefined> {
  if (await isListening(call.paths.socket)) {
    await call.withServer(({ client, closed }) => client.request("restart", {}).then(closed));
    // Its successor is on the way, under `sb serve` too. One that is started beside it would only race it.
    for (let tries = 0; tries < 100 && !(await isListening(call.paths.socket)); tries++) await sleep(20);
  }
  await up(call);
}
