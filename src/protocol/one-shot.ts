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
  const answered = Promise.withResolvers<boolean>();
  let isTaken: boolean | undefined;
  // One connection for both, since only one that stands is made again after a restart of the server.
  async function reportAndWait({ client }: { client: Client }): Promise<void> {
    const { held } = await client.request("oneShot.report", report, { signal });
    answered.resolve(true);
    const hasGoneOn = isTaken === false;
    if (!held || !isBeforeRequest || hasGoneOn) return;
    process.stderr.write(`sb: the agent that started this run is held: ${printable(held)}\n`);
    await client.request("oneShot.wait", {}, { signal });
  }
  const over = withServer(reportAndWait, { waits: isBeforeRequest }).catch(() => answered.resolve(false));
  isTaken = (await inTime(patienceMs, answered.promise)) ?? false;
  if (isTaken) await over;
  return isTaken;
}
