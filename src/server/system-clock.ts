import type { Clock } from "../../actors/runtime/ports.ts";

/** A timeout does not count the computer's sleep, so a far deadline is compared with the clock this often. */
const longestTimeoutMs = 60_000;

export const systemClock: Clock = {
  now: Date.now,
  after(ms, run) {
    const due = Date.now() + ms;
    let timer: NodeJS.Timeout;
    const arm = (): void => {
      const left = due - Date.now();
      timer = left > longestTimeoutMs ? setTimeout(arm, longestTimeoutMs) : setTimeout(run, Math.max(0, left));
    };
    arm();
    return () => clearTimeout(timer);
  },
  // After one more look at the sockets, so that what arrived during this tick's work shares its commit.
  endOfTick: (run) => void setImmediate(() => setImmediate(run)),
};
