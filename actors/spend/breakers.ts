import { openingChart } from "../../machines/hosts/opening.ts";
import type { Envelope } from "../../machines/message.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { isOpen } from "../../machines/session/todos.ts";
import { type BreakerContext, breakerChart } from "../../machines/spend/breaker-chart.ts";
import { type Headway, madeHeadway } from "../../machines/spend/headway.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import { carChart } from "../../machines/train/car-chart.ts";
import type { Core } from "../core.ts";
import { interrupt } from "../fleet/workforce.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { WindowCount } from "./window-count.ts";

export interface BreakerSettings {
  exchanges: number | null;
  spawns: number | null;
  respawns: number | null;
  windowMinutes: number;
}

/** A loop of slow turns never fills the window, so five times as many messages in twelve windows trip it too. */
const slowLoop = { times: 5, windows: 12 };
const longestRing = 50;

const isTower = ({ about }: Actor): boolean => about.position === "tower" || about.position === "head";

/** Counts in memory: a loop that outlives a restart is counted again from there. */
export class Breakers {
  readonly #runtime: Runtime;
  readonly #spawns: WindowCount;
  readonly #respawns: WindowCount;
  readonly #exchanges: WindowCount<Headway>[];
  /** For each agent, how many of its cars have landed. */
  readonly #landed = new Map<string, number>();
  /** For each launcher, when children came to no result that no other has followed yet. */
  readonly #setbacks = new Map<string, number[]>();
  /** For each agent, the others whose messages led to the last one that woke it, in order. */
  readonly #wokenThrough = new Map<string, string[]>();

  constructor({ runtime, mail }: Core, { exchanges, spawns, respawns, windowMinutes }: BreakerSettings) {
    this.#runtime = runtime;
    const count = <Note>(limit: number | null, minutes: number): WindowCount<Note> =>
      new WindowCount(runtime.clock, limit, minutes);
    this.#spawns = count(spawns, windowMinutes);
    this.#respawns = count(respawns, windowMinutes);
    this.#exchanges = [
      count(exchanges, windowMinutes),
      count(exchanges && exchanges * slowLoop.times, windowMinutes * slowLoop.windows),
    ];
    mail.onChange((envelope) => this.#sent(envelope));
    runtime.onStep(subagentChart, ({ before, actor: { ended, context } }) => {
      if (ended === (before?.ended ?? true)) return;
      const { parent, outcome } = context;
      const now = runtime.clock.now();
      const setbacks = this.#setbacks.get(parent)?.filter((at) => at > now - windowMinutes * 60_000) ?? [];
      if (ended && outcome !== "done") this.#setbacks.set(parent, [...setbacks, now]);
      if (ended) return;
      this.#spawned(parent, this.#spawns, "subagents");
      if (setbacks.length === 0) return;
      this.#setbacks.set(parent, setbacks.slice(1));
      this.#spawned(parent, this.#respawns, "subagents in the place of unfinished ones");
    });
    runtime.onStep(openingChart, ({ before, actor: { context } }) => {
      if (!before && context.opener && context.resumes === null) this.#spawned(context.opener, this.#respawns, "mains");
    });
    runtime.onStep(
      carChart,
      ({
        event,
        actor: {
          active,
          context: { author },
        },
      }) => {
        if (event.type !== "land" || !active.has("landed") || !author || runtime.actors.get(author)?.ended !== false)
          return;
        this.#landed.set(author, (this.#landed.get(author) ?? 0) + 1);
      },
    );
    runtime.onAnyStep(({ before, actor }) => {
      if (!actor.ended || before?.ended) return;
      for (const records of [this.#setbacks, this.#wokenThrough, this.#landed]) records.delete(actor.id);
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

  #spawned(by: string, count: WindowCount, what: string): void {
    const launcher = this.#runtime.actors.get(by);
    if (!launcher || !count.add(by, null)) return;
    const cause = `${launcher.about.name} started ${count.limit} ${what} within ${count.minutes} minutes`;
    this.#trip({ kind: "storm", agents: [by], workspace: launcher.about.workspace, cause });
  }

  #sent({ state, wakes, kind, from, to }: Envelope): void {
    if (state !== "queued" || !wakes || !from.id || from.role === "net" || kind === "task" || kind === "result") return;
    const way = [...(this.#wokenThrough.get(from.id) ?? []), from.id];
    const since = way.slice(way.indexOf(to) + 1);
    this.#wokenThrough.set(to, since.slice(-longestRing));
    this.#exchanged([from.id, to], from.id);
    // In a ring no two agents ever answer each other.
    if (way.includes(to) && since.length > 1) this.#exchanged([...since, to], from.id);
  }

  #exchanged(among: string[], sender: string): void {
    const ids = among.toSorted();
    const headway = this.#headwayOf(ids);
    const [count] = this.#exchanges.filter((each) => {
      const window = each.add(ids.join(), headway, sender);
      return window && !madeHeadway(window);
    });
    if (!count) return;
    const agents = ids.flatMap((id) => this.#runtime.actors.get(id) ?? []);
    const names = agents.map(({ about }) => about.name).join(" and ");
    const how = ids.length > 2 ? "in a ring" : "to and fro";
    const cause = `${names} sent ${count.limit} messages ${how} within ${count.minutes} minutes`;
    // A tower serves others too, so it is held only for a loop among towers.
    const held = agents.every(isTower) ? agents : agents.filter((agent) => !isTower(agent));
    this.#trip({ kind: "loop", agents: held.map(({ id }) => id), workspace: held[0]?.about.workspace ?? null, cause });
  }

  #headwayOf(agents: readonly string[]): Headway {
    const todos = agents.flatMap((id) => this.#runtime.actors.of(sessionChart, id)?.context.todos ?? []);
    const landedCars = agents.reduce((cars, id) => cars + (this.#landed.get(id) ?? 0), 0);
    return { landedCars, openTodos: todos.filter(isOpen).length };
  }

  #trip(breaker: BreakerContext): void {
    const isSame = ({ context }: Actor<BreakerContext>): boolean =>
      context.kind === breaker.kind && context.agents.join() === breaker.agents.join();
    if (!this.#runtime.actors.living(breakerChart).some(isSame))
      this.#runtime.create(breakerChart, newId("breaker"), breaker);
  }
}
