import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isListening, startMs } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";
import up from "./up.ts";

export default async function restart(call: LocalCall): Promise<undefined> {
  if (await isListening(call.paths.socket)) {
    await call.withServer(({ client, closed }) => client.request("restart", {}).then(closed));
    // Its successor is on the way, under `sb serve` too. One that is started beside it would only race it.
    const deadline = Date.now() + (existsSync(call.paths.supervised) ? startMs : 2000);
    while (Date.now() < deadline && !(await isListening(call.paths.socket))) await sleep(20);
  }
  await up(call);
}
