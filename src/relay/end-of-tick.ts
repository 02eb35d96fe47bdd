import { setImmediate as immediate } from "node:timers/promises";

let coming: Promise<void> | undefined;

/** Resolves for all callers together, once the input at hand is read. What they write then shares a system call. */
export function endOfTick(): Promise<void> {
  coming ??= immediate().then(() => {
    coming = undefined;
  });
  return coming;
}
