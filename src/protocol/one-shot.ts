import type { Client, InputOf } from "./client.ts";
import { outsiderToken, tokenVariable } from "./environment.ts";
import { inTime } from "./in-time.ts";
import type { Paths } from "./paths.ts";
import { printable } from "./printable.ts";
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

/** Lends a connection. It starts no server. */
export type WithServer = <Result>(
  work: (session: { client: Client }) => Promise<Result>,
  options?: { waits?: boolean },
) => Promise<Result>;

/** Returns whether the server took the report. Without a server the run goes on. */
export async function reportOneShot(
  withServer: WithServer,
  report: InputOf<"oneShot.report">,
  { patienceMs, isBeforeRequest, signal }: Manner,
): Promise<boolean> {
  const answered = withServer(({ client }) => client.request("oneShot.report", report, { signal }));
  const answer = await inTime(patienceMs, answered).catch(() => undefined);
  if (answer?.held && isBeforeRequest) {
    process.stderr.write(`sb: the agent that started this run is held: ${printable(answer.held)}\n`);
    await withServer(({ client }) => client.request("oneShot.wait", {}, { signal }), { waits: true }).catch(() => {});
  }
  return answer !== undefined;
}
