import { createServer } from "node:net";
import type { Collection } from "../../actors/runtime/ports.ts";

export const portsPerWorktree = 10;
const blocks = 1000;

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().on("error", () => resolve(false));
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
}

/** Each worktree's own ports, from its making until it is reaped. */
export class PortBlocks {
  readonly #taken: Collection<number>;
  readonly #first: number;

  constructor(taken: Collection<number>, first: number) {
    this.#taken = taken;
    this.#first = first;
  }

  of(worktree: string): number | undefined {
    return this.#taken.get(worktree);
  }

  /** The lowest block that no worktree has and no program listens in. One call at a time. */
  async assign(worktree: string): Promise<void> {
    if (this.of(worktree)) return;
    const taken = new Set(this.#taken.list());
    for (let first = this.#first; first < this.#first + blocks * portsPerWorktree; first += portsPerWorktree) {
      if (taken.has(first)) continue;
      const probes = Array.from({ length: portsPerWorktree }, (_, index) => isFree(first + index));
      if ((await Promise.all(probes)).every(Boolean)) return this.#taken.put(worktree, first);
    }
  }

  release(worktree: string): void {
    this.#taken.delete(worktree);
  }
}
