import { setTimeout as sleep } from "node:timers/promises";
import type { Processes } from "../../actors/presence/ports.ts";
import type { ProcessTable } from "../../actors/procs/ports.ts";
import type { ProcessId } from "../../machines/chart.ts";
import { platform } from "./platform.ts";

const graceMs = 3000;

/** Null for a pid that is free, or whose process has ended and waits to be reaped. */
export function identify(pid: number): ProcessId | null {
  const facts = platform.factsOf(pid);
  return facts && { pid, start: facts.start };
}

/** The process's parent, and so on upwards. */
export function* ancestorsOf(pid: number): Generator<ProcessId> {
  // A pid that changes hands between two looks could close the line on itself.
  const seen = new Set([0, pid]);
  for (let facts = platform.factsOf(pid); facts && !seen.has(facts.parent); ) {
    seen.add(facts.parent);
    facts = platform.factsOf(facts.parent);
    if (facts) yield { pid: facts.pid, start: facts.start };
  }
}

async function signalAndWait(target: ProcessId, signal: NodeJS.Signals): Promise<void> {
  if (target.pid <= 1 || identify(target.pid)?.start !== target.start) return;
  try {
    process.kill(target.pid, signal);
  } catch {
    // It ended since the look.
  }
  const deadline = Date.now() + graceMs;
  for (let pause = 2; platform.isAlive(target) && Date.now() < deadline; pause *= 1.3)
    await sleep(Math.min(pause, 100));
}

export const processes: Processes & ProcessTable = {
  server: process.pid,
  list: () => platform.list(),
  isAlive: (target) => platform.isAlive(target),
  kill: (target) => signalAndWait(target, "SIGKILL"),
  async end(target) {
    await signalAndWait(target, "SIGTERM");
    await signalAndWait(target, "SIGKILL");
  },
};
