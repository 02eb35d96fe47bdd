import { constants, setPriority } from "node:os";
import type { ProcessId } from "../../machines/chart.ts";
import { platform } from "../procs/platform.ts";

const nice = constants.priority.PRIORITY_BELOW_NORMAL;

/** Lets a process that was just started, detached, give way to the user's programs. Where that fails, it runs as usual. */
export function giveWay(target: ProcessId): void {
  try {
    setPriority(target.pid, nice);
  } catch {
    return;
  }
  void platform.lowerSession?.(target, nice);
}
