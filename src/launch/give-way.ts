import { availableParallelism, constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProcessId } from "../../machines/chart.ts";
import { platform } from "../procs/platform.ts";

const { PRIORITY_LOW, PRIORITY_NORMAL } = constants.priority;
/** About as long as several pis take to start at once. Any longer, and a busy computer would starve its towers. */
const startMs = 3000;
/** A pi takes a core for about half a second as it loads, and one core is left to the user. */
const apartMs = 600 / Math.max(1, availableParallelism() - 1);
let nextStartAt = 0;

/** Priority alone does not do: several that load at once keep every core busy, and all that wakes must wait for one. */
export async function awaitTurn(): Promise<void> {
  const waitMs = Math.max(0, nextStartAt - performance.now());
  nextStartAt = performance.now() + waitMs + apartMs;
  if (waitMs > 0) await sleep(waitMs);
}

/**
 * Lets a process that was just started, detached, give way to the user's programs while it loads. Its own nice value
 * is left alone: a user cannot raise that again, and a server that it started would inherit it.
 */
export async function giveWay(target: ProcessId): Promise<void> {
  if (!platform.setSessionPriority) return;
  await platform.setSessionPriority(target, PRIORITY_LOW);
  await sleep(startMs, null, { ref: false });
  await platform.setSessionPriority(target, PRIORITY_NORMAL);
}
