import type { Environment } from "./ports.ts";

/** The user's environments, for the children that the net starts. They hold keys, so they stay in memory. */
export class Environments {
  readonly #known = new Map<string, Environment>();
  readonly #fallback: Environment;
  readonly #heardOf = new Set<string>();
  /** On a box, the key is in the service's environment, and not in that of whoever logs in to look. */
  usesOnlyOwn = false;

  constructor(fallback: Environment) {
    this.#fallback = fallback;
  }

  /** `owner` is an actor's id or a workspace. */
  remember(owner: string, environment: Environment): void {
    if (this.usesOnlyOwn) return;
    this.#known.set(owner, environment);
    this.#heardOf.add(owner);
  }

  forget(owner: string): void {
    this.#known.delete(owner);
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
