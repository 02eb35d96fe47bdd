import type { Environment } from "./ports.ts";

/** The user's environments, for the children that the net starts. They hold keys, so they stay in memory. */
export class Environments {
  readonly #known = new Map<string, Environment>();
  readonly #newest = new Map<string, number>();
  readonly #fallback: Environment;
  readonly #heardOf = new Set<string>();
  /** On a box, the key is in the service's environment, and not in that of whoever logs in to look. */
  usesOnlyOwn = false;

  constructor(fallback: Environment) {
    this.#fallback = fallback;
  }

  /**
   * `owner` is an actor's id or a workspace. `startedAt` is that of the process that has the environment: an old pi
   * that connects again must not bring back the keys that a newer one has replaced.
   */
  remember(owner: string, environment: Environment, startedAt?: number): void {
    if (this.usesOnlyOwn) return;
    if (startedAt !== undefined) {
      if (startedAt < (this.#newest.get(owner) ?? 0)) return;
      this.#newest.set(owner, startedAt);
    }
    this.#known.set(owner, environment);
    this.#heardOf.add(owner);
  }

  forget(owner: string): void {
    this.#known.delete(owner);
    this.#newest.delete(owner);
  }

  /** Forgets those that are not in use, and were not remembered since the last call. */
  forgetIdle(isInUse: (owner: string) => boolean): void {
    for (const owner of this.#known.keys()) if (!this.#heardOf.has(owner) && !isInUse(owner)) this.forget(owner);
    this.#heardOf.clear();
  }

  /** That of the first owner whose environment is held, else the server's own. */
  of(...owners: string[]): Environment {
    return owners.map((owner) => this.#known.get(owner)).find(Boolean) ?? this.#fallback;
  }
}
