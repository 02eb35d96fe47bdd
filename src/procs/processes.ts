import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Processes } from "../../actors/presence/ports.ts";
import type { ProcessId } from "../../machines/chart.ts";

interface ProcessFacts extends ProcessId {
  parent: number;
}

const graceMs = 3000;

/** Start times count from the boot, so without this a process after a reboot could pass for one before it. */
const boot = process.platform === "linux" ? readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8) : "";

function fromProc(pid: number): ProcessFacts | null {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ESRCH") return null;
    throw error;
  }
  // The command's name comes before these fields, in parentheses, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return "ZX".includes(fields[0] ?? "") ? null : { pid, parent: Number(fields[1]), start: `${boot}.${fields[19]}` };
}

function fromPs(pid: number): ProcessFacts | null {
  const options = { encoding: "utf8", env: { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" } } as const;
  const { stdout, error } = spawnSync("ps", ["-o", "stat=,ppid=,lstart=", "-p", String(pid)], options);
  if (error) throw error;
  const [state, parent, ...start] = stdout.trim().split(/\s+/);
  return !state || state.startsWith("Z") ? null : { pid, parent: Number(parent), start: start.join(" ") };
}

const factsOf = process.platform === "linux" ? fromProc : fromPs;

/** Null for a pid that is free, or whose process has ended and waits to be reaped. */
export function identify(pid: number): ProcessId | null {
  const facts = factsOf(pid);
  return facts && { pid, start: facts.start };
}

/** The process's parent, and so on upwards. */
export function* ancestorsOf(pid: number): Generator<ProcessId> {
  for (let facts = factsOf(pid); facts && facts.parent > 0; ) {
    facts = factsOf(facts.parent);
    if (facts) yield { pid: facts.pid, start: facts.start };
  }
}

function isAlive({ pid, start }: ProcessId): boolean {
  try {
    return factsOf(pid)?.start === start;
  } catch {
    // Out of descriptors, say. Not knowing is no death.
    return true;
  }
}

async function signalAndWait(target: ProcessId, signal: NodeJS.Signals): Promise<void> {
  if (identify(target.pid)?.start !== target.start) return;
  try {
    process.kill(target.pid, signal);
  } catch {
    // It ended since the look.
  }
  for (const deadline = Date.now() + graceMs; isAlive(target) && Date.now() < deadline; ) await sleep(10);
}

export const processes: Processes = {
  isAlive,
  async end(target) {
    await signalAndWait(target, "SIGTERM");
    await signalAndWait(target, "SIGKILL");
  },
};
