import { Client, type InputOf } from "./client.ts";
import { outsiderToken, tokenVariable } from "./environment.ts";
import { inTime } from "./in-time.ts";
import type { Paths } from "./paths.ts";
import { printable } from "./printable.ts";
import { noServer } from "./refusal.ts";
import { staysOut } from "./stays-out.ts";

/** Whether an agent answers for a one-shot run here. `STRAW_BOSS=off` and an ignored folder tell the server nothing. */
export function isOnAgentsAccount(paths: Paths, cwd: string): boolean {
  const token = process.env[tokenVariable];
  if (!token || token === outsiderToken) return false;
  return staysOut(paths, { cwd, oneShot: true }) && !staysOut(paths, { cwd, oneShot: false });
}

export interface Manner {
  patienceMs: number;
  /** A model request is next, so it waits for as long as the agent is held. */
  isBeforeRequest: boolean;
  signal?: AbortSignal | undefined;
}

/** Returns whether the server took the report. It starts no server, and without one the run goes on. */
export async function reportOneShot(
  paths: Paths,
  report: InputOf<"oneShot.report">,
  { patienceMs, isBeforeRequest, signal }: Manner,
): Promise<boolean> {
  // Loaded only now: ws is most of the extension's weight.
  const { dial, processHello } = await import("./dial.ts");
  const client = new Client();
  const over = new AbortController();
  const answered = dial(paths.socket, client, processHello, over.signal).then(({ closed }) => {
    void closed.then(() => client.failPending(noServer()));
    return client.request("oneShot.report", report, { signal });
  });
  const answer = await inTime(patienceMs, answered).catch(() => undefined);
  if (answer?.held && isBeforeRequest) {
    process.stderr.write(`sb: the agent that started this run is held: ${printable(answer.held)}\n`);
    await client.request("oneShot.wait", {}, { signal }).catch(() => {});
  }
  over.abort();
  return answer !== undefined;
}
