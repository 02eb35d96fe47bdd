import { pauseChart, pauseId } from "../../machines/fleet/pause.ts";
import type { Hold } from "../../machines/fleet/pushes.ts";
import { breakerChart } from "../../machines/spend/breaker-chart.ts";
import { covers } from "../../machines/spend/budget.ts";
import { budgetChart } from "../../machines/spend/budget-chart.ts";
import type { Spender } from "../../machines/spend/ledger.ts";
import { limitChart, limitWords } from "../../machines/spend/limit-chart.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";

const holdingCharts: ReadonlySet<unknown> = new Set([pauseChart, budgetChart, breakerChart, limitChart]);
const [paused, budgets] = [groupOf.chart(pauseChart.name), groupOf.chart(budgetChart.name)];

export const isPaused = ({ actors }: Runtime): boolean => actors.groupSize(paused) > 0;

/** Tells each pi whether it may go on. A hold is never stored: it follows from the states of four charts. */
export class Holds {
  readonly #core: Core;
  readonly #spenderOf: (agent: Actor) => Spender;
  /** The reason that each connected agent was last given. */
  readonly #told = new Map<string, string | null | undefined>();
  readonly #listeners: (() => void)[] = [];

  constructor(core: Core, spenderOf: (agent: Actor) => Spender) {
    const { runtime, presence } = core;
    this.#core = core;
    this.#spenderOf = spenderOf;
    presence.onLink((id, connected) => {
      if (!connected) return void this.#told.delete(id);
      this.#told.set(id, undefined);
      this.refresh(id);
    });
    runtime.transaction.onCommit(({ actors }) => {
      // A hold may cover an agent only now, or no more: a spare pi given to a tower, a session that joins or leaves.
      if (isPaused(runtime) || runtime.actors.groupSize(budgets) > 0) for (const { id } of actors) this.refresh(id);
      if (!actors.some(({ chart }) => holdingCharts.has(chart))) return;
      // A hold goes out before this commit's messages, which would wake its agent. A release goes out
      // after its aborts, so that an agent which is stopped does not go on first.
      for (const id of this.#told.keys()) if (this.of(id)) this.refresh(id);
      runtime.clock.endOfTick(() => {
        for (const id of this.#told.keys()) this.refresh(id);
        for (const listener of this.#listeners) listener();
      });
    });
  }

  setPaused(wanted: boolean): void {
    const { runtime } = this.#core;
    if (runtime.actors.get(pauseId)) runtime.ask(pauseChart, pauseId, { type: wanted ? "pause" : "resume" });
    else if (wanted) runtime.create(pauseChart, pauseId, null);
  }

  reasonFor(id: string): string | null {
    return this.of(id)?.reason ?? null;
  }

  /** Runs after each commit that may have put or lifted a hold. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  refresh(id: string): void {
    if (!this.#told.has(id)) return;
    const hold = this.of(id);
    if (this.#told.get(id) === (hold?.reason ?? null)) return;
    this.#told.set(id, hold?.reason ?? null);
    this.#core.presence.push(id, "hold", hold);
  }

  of(id: string): Hold | null {
    const { runtime } = this.#core;
    const agent = runtime.actors.get(id);
    if (!agent || agent.ended) return null;
    if (isPaused(runtime)) return { reason: "paused by the boss, until sb resume", tools: true };
    const budget = runtime.actors
      .living(budgetChart)
      .find(({ active, context }) => active.has("open.exhausted") && covers(context, this.#spenderOf(agent)));
    const breaker = runtime.actors
      .living(breakerChart)
      .find(
        ({ context: { kind, agents } }) =>
          agents.includes(agent.about.actsFor ?? id) || (kind === "storm" && agents[0] === agent.about.parent),
      );
    const [limit] = runtime.actors.living(limitChart, groupOf.parent(id));
    const reason =
      (budget && `paused, as the ${budget.about.name} is used up; see sb budget`) ??
      (breaker && `paused for a ${breaker.about.name}; see sb queue`) ??
      (limit?.active.has("limited") && limitWords(limit.context));
    return reason ? { reason, tools: false } : null;
  }
}
