import type { Clock } from "../runtime/ports.ts";

/** Counts what happens under each key within a sliding window. */
export class WindowCount {
  readonly #clock: Clock;
  /** Null is never reached. */
  readonly limit: number | null;
  readonly minutes: number;
  /** By the time of their last entry, oldest first. */
  readonly #counts = new Map<string, { times: number[]; last: string | null }>();

  constructor(clock: Clock, limit: number | null, minutes: number) {
    this.#clock = clock;
    this.limit = limit;
    this.minutes = minutes;
  }

  /** Whether this one reaches the limit, from where the key counts afresh. Several in a row by one sender are one. */
  add(key: string, sender: string | null = null): boolean {
    const count = this.#counts.get(key);
    if (!this.limit || (sender && count?.last === sender)) return false;
    const now = this.#clock.now();
    const isRecent = (at: number | undefined): boolean => (at ?? 0) > now - this.minutes * 60_000;
    const times = [...(count?.times.filter(isRecent) ?? []), now];
    this.#counts.delete(key);
    for (const [other, old] of this.#counts) {
      if (isRecent(old.times.at(-1))) break;
      this.#counts.delete(other);
    }
    if (times.length < this.limit) this.#counts.set(key, { times, last: sender });
    return times.length >= this.limit;
  }
}
