import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** The newest entries of each owner, numbered from 1. One owner's traffic never pushes out another's. */
export class BoundedLog<Entry extends object> {
  readonly #entries: Collection<Entry & { number: number }>;
  readonly #keep: number;

  constructor(runtime: Runtime, name: string, keep: number) {
    this.#entries = runtime.collection(name);
    this.#keep = keep;
  }

  add(owner: string, entry: Entry): void {
    const number = this.last(owner) + 1;
    this.#entries.put(`${owner}/${number}`, { ...entry, number }, owner);
    if (number > this.#keep) this.#entries.delete(`${owner}/${number - this.#keep}`);
  }

  last(owner: string): number {
    return this.#entries.latest(1, owner)[0]?.number ?? 0;
  }

  /** Oldest first. */
  latest(owner: string, limit = this.#keep): Entry[] {
    return this.#entries.latest(limit, owner);
  }

  after(owner: string, number: number): Entry[] {
    return this.latest(owner, Math.max(0, this.last(owner) - number));
  }
}
