import type { Clock } from "../../actors/runtime/ports.ts";

/** A longer delay overflows setTimeout, which then fires at once. */
const longestTimeoutMs = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(ms, run) {
    let timer: NodeJS.Timeout;
    const arm = (left: number): void => {
      timer =
        left > longestTimeoutMs ? setTimeout(arm, longestTimeoutMs, left - longestTimeoutMs) : setTimeout(run, left);
    };
    arm(ms);
    return () => clearTimeout(timer);
  },
  endOfTick: (run) => void setImmediate(run),
};
