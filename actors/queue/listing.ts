import { autoChart } from "../../machines/auto/chart.ts";
import { theNet } from "../../machines/message.ts";
import { itemChart, itemsOf } from "../../machines/queue/chart.ts";
import { isOnlyNews, type QueueItem, type Request } from "../../machines/queue/item.ts";
import type { ItemContext } from "../../machines/queue/machine.ts";
import { byRank } from "../../machines/queue/rank.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Item, Items } from "./items.ts";
import type { Surroundings } from "./ports.ts";

type Watcher = (change: { order: string[]; changed: QueueItem[] }) => void;

/** The open items in rank order, as views show them. */
export class Listing {
  readonly #core: Core;
  readonly #items: Items;
  readonly #around: Surroundings;
  /** By actor, until something that it depends on changes. */
  readonly #behind = new Map<string, number>();
  /** The part of that which comes from its inbox, and so costs a read of the store. */
  readonly #unheard = new Map<string, number>();
  /** A request never changes, and neither does its item's context. */
  readonly #requests = new WeakMap<ItemContext, Request>();
  readonly #watchers = new Set<(changed: ReadonlySet<string>, isNews: boolean) => void>();

  constructor(core: Core, items: Items, around: Surroundings) {
    const { runtime, mail } = core;
    this.#core = core;
    this.#items = items;
    this.#around = around;
    mail.onChange(({ to }) => {
      this.#unheard.delete(to);
      if (this.#behind.delete(to)) runtime.transaction.afterCommit(() => this.#tell(new Set(), false));
    });
    runtime.transaction.onCommit(({ actors }) => {
      const changed = new Set<string>();
      let othersMoved = false;
      for (const { id, chart, ended } of actors) {
        if (ended) this.#unheard.delete(id);
        if (chart === itemChart) changed.add(id);
        else if (chart !== sessionChart || ended) othersMoved = true;
        else if (this.#watchers.size > 0 && runtime.actors.groupSize(itemsOf(id)) > 0)
          for (const item of items.of(id)) changed.add(item.id);
      }
      if (othersMoved) this.#behind.clear();
      const isNews = changed.size > 0 || actors.some(({ chart }) => chart === autoChart);
      if (isNews || othersMoved) this.#tell(changed, isNews);
    });
  }

  all(): QueueItem[] {
    return this.#ranked().map(({ item }) => this.view(item));
  }

  view({ id, active, context }: Item): QueueItem {
    const { actor, kind, since } = context;
    const { actors } = this.#core.runtime;
    const own = actor ? actors.get(actor)?.about : undefined;
    const about = (own?.actsFor && actors.get(own.actsFor)?.about) || own;
    const request = this.#requests.get(context) ?? this.#items.request(id);
    this.#requests.set(context, request);
    const asker = (["released", "inPane"] as const).find((state) => active.has(`open.asker.${state}`)) ?? "waiting";
    const takes = asker === "inPane" ? [] : request.takes;
    const [only, ...more] = request.questions;
    return {
      id,
      actor,
      name: about?.name ?? theNet.name,
      workspace: about?.workspace ?? null,
      kind,
      since,
      ...request,
      takes,
      options: only && more.length === 0 ? only.options : takes.includes("allow") ? ["allow", "deny"] : [],
      place: (["skipped", "parked"] as const).find((state) => active.has(`open.place.${state}`)) ?? "listed",
      asker,
      dismissable: isOnlyNews(context) || asker !== "waiting",
      behind: this.#countBehind(actor),
    };
  }

  /** Sends every item, then what each commit changed. Returns a function that stops. */
  watch(send: Watcher): () => void {
    let shown = new Map<string, number>();
    const tell = (ids: ReadonlySet<string>, isNews: boolean): void => {
      const ranked = this.#ranked();
      const changed = ranked.filter(({ item, behind }) => ids.has(item.id) || shown.get(item.id) !== behind);
      if (!isNews && changed.length === 0) return;
      shown = new Map(ranked.map(({ item, behind }) => [item.id, behind]));
      send({ order: [...shown.keys()], changed: changed.map(({ item }) => this.view(item)) });
    };
    tell(new Set(), true);
    this.#watchers.add(tell);
    return () => this.#watchers.delete(tell);
  }

  #tell(changed: ReadonlySet<string>, isNews: boolean): void {
    for (const watcher of this.#watchers) watcher(changed, isNews);
  }

  #ranked(): { item: Item; behind: number }[] {
    return this.#items
      .open()
      .map((item) => ({
        item,
        kind: item.context.kind,
        since: item.context.since,
        behind: this.#countBehind(item.context.actor),
      }))
      .sort(byRank);
  }

  /** Its launcher, the agents whose messages it has not read, and what other subjects count. */
  #countBehind(id: string | null): number {
    const known = id ? this.#behind.get(id) : 0;
    if (known !== undefined) return known;
    const actor = this.#core.runtime.actors.get(id ?? "");
    if (!actor) return 0;
    const unheard = this.#unheard.get(actor.id) ?? this.#countUnheard(actor);
    const count = unheard + this.#around.waitingOn(actor);
    this.#unheard.set(actor.id, unheard);
    this.#behind.set(actor.id, count);
    return count;
  }

  #countUnheard({ id, about }: Actor): number {
    const senders = this.#core.mail.inbox(id).map(({ from, wakes }) => (wakes ? from.id : null));
    const launcher = about.position === "subagent" ? about.parent : null;
    return new Set([launcher, ...senders].filter(Boolean)).size;
  }
}
