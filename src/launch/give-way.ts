import { writeFile } from "node:fs/promises";
import { constants, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProcessId } from "../../machines/chart.ts";
import { processes } from "../procs/processes.ts";

const nice = constants.priority.PRIORITY_BELOW_NORMAL;
/** Linux lets a user change one group's priority in this time. */
const groupPauseMs = 100;
const groupTries = 20;

/** Where Linux shares the processor among sessions (see autogroup in sched(7)), a nice value counts only within one. */
async function lowerSession(target: ProcessId): Promise<void> {
  for (let tries = 0; tries < groupTries && processes.isAlive(target); tries++) {
    const error = await writeFile(`/proc/${target.pid}/autogroup`, `${nice}`, { flag: "r+" }).catch((it) => it);
    if (error?.code !== "EAGAIN") return;
    await sleep(groupPauseMs);
  }
}

/** Lets a process that was just started, detached, give way to the user's programs. Where that fails, it runs as usual. */
export function giveWay(target: ProcessId): void {
  try {
    setPriority(target.pid, nice);
  } catch {
    return;
  }
  if (process.platform === "linux") void lowerSession(target);
}
