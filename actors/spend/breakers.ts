import { openingChart } from "../../machines/hosts/opening.ts";
import type { Envelope } from "../../machines/message.ts";
import { type BreakerContext, breakerChart } from "../../machines/spend/breaker-chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Core } from "../core.ts";
import { interrupt } from "../fleet/workforce.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface BreakerSettings {
  exchanges: number | null;
  spawns: number | null;
  windowMinutes: number;
}

interface Count {
  times: number[];
  /** In a loop, who sent last. */
  last: string | null;
}

const isTower = ({ about }: Actor): boolean => about.position === "tower" || about.position === "head";

/** Counts in memory: a loop that outlives a restart is counted again from there. */
export class Breakers {
  readonly #runtime: Runtime;
  readonly #settings: BreakerSettings;
  /** By the time of their last entry, oldest first. */
  readonly #counts = new Map<string, Count>();

  constructor({ runtime, mail }: Core, settings: BreakerSettings) {
    this.#runtime = runtime;
    this.#settings = settings;
    mail.onChange((envelope) => this.#sent(envelope));
    runtime.onStep(subagentChart, ({ before, actor }) => {
      if (!actor.ended && (before?.ended ?? true)) this.#spawned(actor.context.parent);
    });
    runtime.onStep(openingChart, ({ before, actor: { context } }) => {
      if (!before && context.opener && context.resumes === null) this.#spawned(context.opener);
    });
    runtime.onAnyStep(({ before, actor }) => {
      if (!actor.ended || before?.ended) return;
      for (const { id, context } of runtime.actors.living(breakerChart)) {
        if (context.agents.includes(actor.id)) runtime.tell(breakerChart, id, { type: "agentEnded" });
      }
    });
    runtime.onEffect(breakerChart, "agents.interrupt", (_, { context: { kind, agents } }) => {
      const children = agents
        .flatMap((id) => runtime.actors.group(groupOf.parent(id)))
        .filter(({ about }) => about.actsFor || (kind === "storm" && about.position === "subagent"));
      for (const id of [...agents, ...children.map((child) => child.id)]) interrupt(runtime, id);
    });
  }

  #spawned(by: string): void {
    const { spawns, windowMinutes } = this.#settings;
    const launcher = this.#runtime.actors.get(by);
    if (!launcher || !this.#isReached(by, null, spawns)) return;
    const cause = `${launcher.about.name} started ${spawns} agents within ${windowMinutes} minutes`;
    this.#trip({ kind: "storm", agents: [by], workspace: launcher.about.workspace, cause });
  }

  #sent({ state, wakes, kind, from, to }: Envelope): void {
    const { exchanges, windowMinutes } = this.#settings;
    if (state !== "queued" || !wakes || !from.id || from.role === "net" || kind === "task" || kind === "result") return;
    const ids = [from.id, to].sort();
    if (!this.#isReached(ids.join(), from.id, exchanges)) return;
    const pair = ids.flatMap((id) => this.#runtime.actors.get(id) ?? []);
    const names = pair.map(({ about }) => about.name).join(" and ");
    const cause = `${names} sent ${exchanges} messages to and fro within ${windowMinutes} minutes`;
    // A tower serves others too, so it is held only for a loop with another tower.
    const held = pair.every(isTower) ? pair : pair.filter((agent) => !isTower(agent));
    this.#trip({ kind: "loop", agents: held.map(({ id }) => id), workspace: held[0]?.about.workspace ?? null, cause });
  }

  /** Several messages in one direction count as one. */
  #isReached(key: string, sender: string | null, limit: number | null): boolean {
    const count = this.#counts.get(key);
    if (!limit || (sender && count?.last === sender)) return false;
    const now = this.#runtime.clock.now();
    const isRecent = (at: number | undefined): boolean => (at ?? 0) > now - this.#settings.windowMinutes * 60_000;
    const times = [...(count?.times.filter(isRecent) ?? []), now];
    this.#counts.delete(key);
    for (const [other, old] of this.#counts) {
      if (isRecent(old.times.at(-1))) break;
      this.#counts.delete(other);
    }
    if (times.length < limit) this.#counts.set(key, { times, last: sender });
    return times.length >= limit;
  }

  #trip(breaker: BreakerContext): void {
    const isSame = ({ context }: Actor<BreakerContext>): boolean =>
      context.kind === breaker.kind && context.agents.join() === breaker.agents.join();
    if (!this.#runtime.actors.living(breakerChart).some(isSame))
      this.#runtime.create(breakerChart, newId("breaker"), breaker);
  }
}
