import { pauseMs } from "../../machines/back-off.ts";
import { type LimitContext, limitChart } from "../../machines/spend/limit-chart.ts";
import { onWorkChange } from "../fleet/workforce.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface LimitSettings {
  firstWaitSeconds: number;
  staggerSeconds: number;
}

const longestGuessMs = 30 * 60_000;
/** Even a weekly limit can be lifted early, by the user or the provider. */
const longestWaitMs = 6 * 3_600_000;

/** Agents that a rate or usage limit has stopped. Each waits inside its run, so its launcher sees no failure. */
export class Limits {
  readonly #runtime: Runtime;
  readonly #settings: LimitSettings;

  constructor(runtime: Runtime, settings: LimitSettings) {
    this.#runtime = runtime;
    this.#settings = settings;
    onWorkChange(runtime, ({ id }, working) => {
      if (!working) this.#tell(id, "agentStopped");
    });
  }

  hit(
    { id: agent, about }: Actor,
    { provider, retryAfterMs }: { provider: string; retryAfterMs: number | null },
  ): void {
    const known = this.#of(agent);
    const guess = pauseMs(
      { firstMs: this.#settings.firstWaitSeconds * 1000, longestMs: longestGuessMs },
      known?.context.hits ?? 0,
    );
    // A time that the provider named, and that has proved wrong, is not believed below the backoff.
    const wanted = retryAfterMs === null ? guess : known ? Math.max(retryAfterMs, guess) : retryAfterMs;
    const now = this.#runtime.clock.now();
    const until = this.#staggered(provider, now + Math.min(wanted, longestWaitMs));
    const wait = { until, waitMs: until - now };
    const { name, workspace } = about;
    if (known) this.#runtime.tell(limitChart, known.id, { type: "hit", ...wait });
    else this.#runtime.create(limitChart, newId("limit"), { agent, name, workspace, provider, ...wait });
  }

  answered(agent: string): void {
    this.#tell(agent, "answered");
  }

  /** The boss has given it a prompt, perhaps with another model or account. */
  prompted(agent: string): void {
    this.#tell(agent, "prompted");
  }

  has(agent: string): boolean {
    return this.#of(agent) !== undefined;
  }

  #of(agent: string): Actor<LimitContext> | undefined {
    return this.#runtime.actors.living(limitChart, groupOf.parent(agent))[0];
  }

  #tell(agent: string, type: "prompted" | "answered" | "agentStopped"): void {
    const limit = this.#of(agent);
    if (limit) this.#runtime.tell(limitChart, limit.id, { type });
  }

  /** The first moment from `earliest` on that keeps its distance from the others' retries. */
  #staggered(provider: string, earliest: number): number {
    const gap = this.#settings.staggerSeconds * 1000;
    return this.#runtime.actors
      .living(limitChart)
      .filter(({ context }) => context.provider === provider)
      .map(({ context }) => context.until)
      .sort((a, b) => a - b)
      .reduce((at, other) => (Math.abs(other - at) < gap ? other + gap : at), earliest);
  }
}
