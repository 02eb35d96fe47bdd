import type { EventObject } from "xstate";
import type { AnyChart, Chart } from "../../machines/chart.ts";
import { type Actor, makeActor } from "./actor.ts";
import { configurationOf } from "./configuration.ts";
import type { Store, StoredActor } from "./ports.ts";

export type ChartOf<Context> = Chart<Context, EventObject, EventObject, unknown>;

/** The groups that every living actor is in. */
export const groupOf = {
  chart: (name: string): string => `chart:${name}`,
  name: (name: string): string => `name:${name.toLowerCase()}`,
  workspace: (workspace: string): string => `workspace:${workspace}`,
  tab: (tab: string): string => `tab:${tab}`,
  parent: (parent: string): string => `parent:${parent}`,
};

function groupsOf(actor: Actor | undefined): string[] {
  if (!actor || actor.ended) return [];
  const { name, workspace, tab, parent } = actor.about;
  const groups = [groupOf.chart(actor.chart.name), groupOf.name(name), ...(actor.chart.groups?.(actor) ?? [])];
  if (workspace) groups.push(groupOf.workspace(workspace));
  if (tab) groups.push(groupOf.tab(tab));
  if (parent) groups.push(groupOf.parent(parent));
  return groups;
}

function haveSameGroups(before: Actor | undefined, after: Actor | undefined): boolean {
  if (!before || !after || before.ended !== after.ended || after.chart.groups) return false;
  return before.context === after.context;
}

/** Finds actors. Living ones are in memory; ended ones are read from the store when asked for. */
export class Registry {
  readonly #store: Store;
  readonly #charts: ReadonlyMap<string, AnyChart>;
  readonly #actors = new Map<string, Actor>();
  readonly #groups = new Map<string, Set<string>>();

  constructor(store: Store, charts: readonly AnyChart[]) {
    this.#store = store;
    this.#charts = new Map(charts.map((chart) => [chart.name, chart]));
    for (const stored of store.livingActors()) this.swap(stored.id, this.#revive(stored));
  }

  get(id: string): Actor | undefined {
    const held = this.#actors.get(id);
    if (held) return held;
    const stored = this.#store.endedActor(id);
    return stored && this.#revive(stored);
  }

  /** The actor with this id, if it is of this chart. */
  of<Context>(chart: ChartOf<Context>, id: string | null | undefined): Actor<Context> | undefined {
    const actor = id ? this.get(id) : undefined;
    return actor?.chart === chart ? (actor as Actor<Context>) : undefined;
  }

  holder(key: string): Actor | undefined {
    const id = this.#store.keyHolder(key);
    return id ? this.get(id) : undefined;
  }

  /** The living actors of a group, in the order they entered it. */
  group(group: string): Actor[] {
    const members = this.#groups.get(group);
    return members ? Array.from(members, (id) => this.#actors.get(id) as Actor) : [];
  }

  groupSize(group: string): number {
    return this.#groups.get(group)?.size ?? 0;
  }

  /** The living actors of a chart, all of them or those in one group. */
  living<Context>(chart: ChartOf<Context>, group = groupOf.chart(chart.name)): Actor<Context>[] {
    return this.group(group).filter((actor) => actor.chart === chart) as Actor<Context>[];
  }

  all(): Actor[] {
    return [...this.#actors.values()].filter((actor) => !actor.ended);
  }

  /** Newest first: those of one name, or else those that had a position. */
  ended(limit: number, name?: string): Actor[] {
    const fits = ({ about }: Actor): boolean =>
      name === undefined ? about.position !== null : about.name.toLowerCase() === name.toLowerCase();
    // The store learns of an end only with its commit.
    const justEnded = [...this.#actors.values()].filter((actor) => actor.ended && fits(actor));
    const stored = this.#store.endedActors(limit, name).filter(({ id }) => !this.#actors.has(id));
    return [...justEnded.sort((a, b) => b.seq - a.seq), ...stored.map((one) => this.#revive(one))].slice(0, limit);
  }

  /** In the order of their last journal rows, without those that the open batch has changed. */
  endedAfter(seq: number, limit: number): Actor[] {
    const stored = this.#store.endedAfter(seq, limit);
    return stored.filter(({ id }) => !this.#actors.has(id)).map((each) => this.#revive(each));
  }

  /** For the runtime alone. Returns what memory held before. */
  swap(id: string, actor: Actor | undefined): Actor | undefined {
    const before = this.#actors.get(id);
    if (actor) this.#actors.set(id, actor);
    else this.#actors.delete(id);
    if (haveSameGroups(before, actor)) return before;
    const groups = groupsOf(actor);
    for (const group of groupsOf(before)) {
      const members = this.#groups.get(group);
      if (!groups.includes(group) && members?.delete(id) && members.size === 0) this.#groups.delete(group);
    }
    for (const group of groups) this.#groups.set(group, (this.#groups.get(group) ?? new Set<string>()).add(id));
    return before;
  }

  #revive(stored: StoredActor): Actor {
    const chart = this.#charts.get(stored.chart);
    if (!chart) throw new Error(`actor ${stored.id} has the unknown chart ${stored.chart}`);
    return makeActor({ ...stored, chart, configuration: configurationOf(chart.machine, stored.value) });
  }
}
