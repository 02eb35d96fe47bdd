import type { Clock } from "../runtime/ports.ts";

/** Counts what happens under each key within a sliding window. Each entry may carry a note. */
export class WindowCount<Note = null> {
  readonly #clock: Clock;
  /** Null is never reached. */
  readonly limit: number | null;
  readonly minutes: number;
  /** By the time of their last entry, oldest first. */
  readonly #counts = new Map<string, { entries: { at: number; note: Note }[]; last: string | null }>();

  constructor(clock: Clock, limit: number | null, minutes: number) {
    this.#clock = clock;
    this.limit = limit;
    this.minutes = minutes;
  }

  /**
   * Returns the window's notes if this one reaches the limit, from where the key counts afresh.
   * Several in a row by one sender are one.
   */
  add(key: string, note: Note, sender: string | null = null): Note[] | null {
    const count = this.#counts.get(key);
    if (!this.limit || (sender && count?.last === sender)) return null;
    const now = this.#clock.now();
    const isRecent = (entry: { at: number } | undefined): boolean => (entry?.at ?? 0) > now - this.minutes * 60_000;
    const entries = [...(count?.entries.filter(isRecent) ?? []), { at: now, note }];
    this.#counts.delete(key);
    for (const [other, old] of this.#counts) {
      if (isRecent(old.entries.at(-1))) break;
      this.#counts.delete(other);
    }
    if (entries.length >= this.limit) return entries.map((entry) => entry.note);
    this.#counts.set(key, { entries, last: sender });
    return null;
  }
}
