import type { Attention } from "../../machines/chart.ts";
import { Refusal } from "../../machines/refusal.ts";
import { type Actor, supervisorsAttention, viewOf } from "../runtime/actor.ts";
import type { ChartOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Item, Items, Topic } from "./items.ts";

const topicName = "attention";

/** One that has ended and is held could not be resumed either. */
const attentionOf = (actor: Actor): Attention | null =>
  actor.ended && actor.supervision?.health !== "held" ? null : viewOf(actor).attention;

/** The label of an item's only option, if all it does is to dismiss its actor's notice, such as a team's alarm. */
export function dismissingOption({ actors }: Runtime, { context: { topic, key } }: Item): string | undefined {
  const actor = topic === topicName ? actors.get(key) : undefined;
  const [only, ...more] = (actor && attentionOf(actor)?.options) ?? [];
  return only?.event === "dismiss" && more.length === 0 ? only.label : undefined;
}

/** An actor whose chart says that it needs the boss, or whose supervisor does, has an item for as long. */
export class AttentionItems {
  readonly #runtime: Runtime;
  readonly #topic: Topic;
  readonly #details = new Map<string, (actor: never) => string | undefined>();

  constructor(runtime: Runtime, items: Items) {
    this.#runtime = runtime;
    this.#topic = items.topic(topicName, (outcome, { context: { key } }) => {
      if (outcome.verdict === "pick") this.#sendPicked(key, outcome.picks[0]?.[0]);
    });
    runtime.onAnyStep(({ before, actor }) => {
      if (before?.about.attention || actor.about.attention || actor.supervision?.missed) this.#follow(actor.id);
    });
    runtime.supervisor.onHold(({ id }) => this.#follow(id));
    runtime.supervisor.onRecovery(({ id }) => this.#follow(id));
  }

  /** For a chart whose request is too long or too private for its context: the item shows this text instead. */
  details<Context>(chart: ChartOf<Context>, text: (actor: Actor<Context>) => string | undefined): void {
    this.#details.set(chart.name, text);
  }

  #follow(id: string): void {
    const actor = this.#runtime.actors.get(id);
    const attention = actor && attentionOf(actor);
    if (!actor || !attention) return void this.#topic.withdraw(id);
    const { kind, options } = attention;
    const text =
      (!supervisorsAttention(actor) && this.#details.get(actor.chart.name)?.(actor as never)) || attention.text;
    const takes = options.length > 0 ? ["pick" as const] : [];
    this.#topic.raise({ key: id, actor: id, kind, text, options: options.map(({ label }) => label), takes });
  }

  #sendPicked(id: string, label: string | undefined): void {
    const { actors, supervisor } = this.#runtime;
    const actor = actors.get(id);
    const event = actor && attentionOf(actor)?.options.find((option) => option.label === label)?.event;
    if (!actor || !event) throw new Refusal("stale", "that no longer waits for you. See what waits now: sb queue");
    if (!supervisor.answer(actor, event)) this.#runtime.ask(actor.chart, id, { type: event });
    this.#follow(id);
  }
}
