import type { Subject } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface RetentionRules {
  /** Whether an old, ended actor must stay. Made afresh for each slice, since the net moves in between. */
  isNeeded(): (actor: Actor) => boolean;
  /** Removes what belonged to forgotten actors, and what nobody has touched since `before`. */
  clearUp(before: number): Promise<void>;
}

const dayMs = 86_400_000;
/** A period of under 30 days is still counted in this many steps. */
const fewestSteps = 30;
/** A start has better things to do. */
const afterStartMs = 60_000;
const actorsPerCommit = 100;

/**
 * Forgets what ended long ago. Age is counted in the days on which the server ran, so neither a holiday nor a
 * wrong clock ages anything by more than a day.
 */
export class Retention implements Subject {
  readonly #runtime: Runtime;
  readonly #rules: RetentionRules;
  readonly #periodMs: number;
  readonly #stepMs: number;
  /** When each of the period's sweeps began. */
  readonly #sweeps: Collection<number>;

  constructor(runtime: Runtime, rules: RetentionRules, days: number) {
    this.#runtime = runtime;
    this.#rules = rules;
    this.#periodMs = days * dayMs;
    this.#stepMs = Math.min(dayMs, this.#periodMs / fewestSteps);
    this.#sweeps = runtime.collection("retention-sweep");
  }

  start(): void {
    const [last = 0] = this.#sweeps.latest(1);
    const dueInMs = last + this.#stepMs - this.#runtime.clock.now();
    this.#sweepIn(Math.min(this.#stepMs, Math.max(afterStartMs, dueInMs)));
  }

  #sweepIn(ms: number): void {
    const { clock, log } = this.#runtime;
    clock.after(ms, () => {
      this.#sweep()
        .catch((err: unknown) => log.warn({ err }, "old records were not removed"))
        .finally(() => this.#sweepIn(this.#stepMs));
    });
  }

  async #sweep(): Promise<void> {
    const { clock, transaction } = this.#runtime;
    const now = clock.now();
    const steps = Math.round(this.#periodMs / this.#stepMs);
    const earlier = this.#sweeps.latest(steps);
    this.#sweeps.put(String(now), now);
    this.#sweeps.trim(steps);
    await transaction.committed();
    if (earlier.length < steps) return;
    // The steps on record may be those of a shorter period.
    const before = Math.min(...earlier, now - this.#periodMs);
    for (let seq: number | null = 0; seq !== null; ) {
      const from: number = seq;
      seq = transaction.atomically(() => this.#forgetSlice(from, before));
      await transaction.committed();
      await new Promise<void>((resolve) => clock.endOfTick(resolve));
    }
    await this.#rules.clearUp(before);
  }

  /**
   * Returns the journal row to go on from, or null at the first recent actor. Whatever follows that one in the
   * journal is recent too, even if a clock that was behind gave it an old date.
   */
  #forgetSlice(from: number, before: number): number | null {
    const slice = this.#runtime.actors.endedAfter(from, actorsPerCommit);
    const now = this.#runtime.clock.now();
    const isNeeded = this.#rules.isNeeded();
    for (const actor of slice) {
      // A date in the future says nothing of those that follow.
      if (actor.since > now) continue;
      if (actor.since >= before) return null;
      if (!isNeeded(actor)) this.#runtime.forget(actor);
    }
    return slice.at(-1)?.seq ?? null;
  }
}
