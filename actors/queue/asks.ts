import { theBoss } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import { answerWords, type Outcome, type Request } from "../../machines/queue/item.ts";
import { bounded } from "../bounded.ts";
import type { Core } from "../core.ts";
import type { Collection } from "../runtime/ports.ts";
import type { AnswerHandler, Item, Items, Signal, Topic } from "./items.ts";

export interface Ask extends Omit<Signal, "key" | "actor"> {
  actor: string;
  /** Made by the asker, so that asking again after a lost connection finds the same item, or its answer. */
  ticket: string;
}

const ticketsKept = 5000;

const keyOf = ({ actor, ticket }: Pick<Ask, "actor" | "ticket">): string => `${actor}/${ticket}`;

/** Items whose asker holds a call open until it is answered. */
export class Asks {
  readonly #core: Core;
  readonly #items: Items;
  readonly #name: string;
  readonly #topic: Topic;
  readonly #whenLeft: "withdraw" | "askerLeft";
  readonly #tickets: Collection<string>;
  readonly #callers = new Map<string, Set<() => void>>();

  /** `whenLeft` is what an item hears when its caller goes without an answer. */
  constructor(core: Core, items: Items, name: string, whenLeft: "withdraw" | "askerLeft", onAnswer?: AnswerHandler) {
    const { runtime } = core;
    this.#core = core;
    this.#items = items;
    this.#name = name;
    this.#whenLeft = whenLeft;
    this.#tickets = bounded(runtime.collection(`${name}-ticket`), ticketsKept);
    this.#topic = items.topic(name, (...answered) => {
      this.#mailLateAnswer(...answered);
      onAnswer?.(...answered);
    });
    // A ticket is never raised again, so its dismissal need not be remembered.
    runtime.onStep(itemChart, ({ actor: { id, context, active } }) => {
      if (context.topic === name && active.has("closed.dismissed")) runtime.tell(itemChart, id, { type: "withdraw" });
    });
    runtime.transaction.onCommit(({ actors }) => {
      for (const { id, chart } of actors) {
        if (chart === itemChart) for (const look of this.#callers.get(id) ?? []) look();
      }
    });
  }

  /** Raises the item at once. Resolves with null if it closed without an answer from here, or the caller went. */
  ask(ask: Ask, signal: AbortSignal): Promise<Outcome | null> {
    const id = this.#itemFor(ask);
    return new Promise((resolve, reject) => {
      const callers = this.#callers.get(id) ?? new Set();
      const stopLooking = (): void => {
        signal.removeEventListener("abort", look);
        if (callers.delete(look) && callers.size === 0) this.#callers.delete(id);
      };
      // A commit that fails takes the item with it.
      this.#core.runtime.transaction.committed().catch((error: unknown) => {
        stopLooking();
        reject(error);
      });
      const look = (): void => {
        const item = this.#items.get(id);
        const isOver = item.ended || item.active.has("open.asker.released");
        if (!isOver && !signal.aborted) return;
        stopLooking();
        if (!isOver) this.#left(id);
        resolve(this.#items.outcome(id) ?? null);
      };
      this.#callers.set(id, callers.add(look));
      signal.addEventListener("abort", look);
      look();
    });
  }

  /** The asker's terminal has an answer. Returns the queue's instead, if that came first. */
  answeredInPane(ask: Pick<Ask, "actor" | "ticket">): Outcome | null {
    const id = this.#tickets.get(keyOf(ask));
    const earlier = id && this.#items.outcome(id);
    if (id && !earlier) this.#items.send(id, { type: "answeredInPane" });
    return earlier || null;
  }

  /** The items on which an actor is still held up. */
  blocking(actor: string): Item[] {
    return this.#items.of(actor).filter((item) => this.#blocks(item));
  }

  /** After a start or a lost connection, callers ask again by themselves. Those that do not have gone. */
  expectCallers(withinMs: number, actor?: string): void {
    const expected = (actor ? this.#items.of(actor) : this.#items.open()).filter((item) => this.#blocks(item));
    if (expected.length === 0) return;
    this.#core.runtime.clock.after(withinMs, () => {
      for (const { id } of expected) this.#left(id);
    });
  }

  #blocks({ context, active }: Item): boolean {
    return context.topic === this.#name && active.has("open") && !active.has("open.asker.released");
  }

  #itemFor({ ticket, ...signal }: Ask): string {
    const key = keyOf({ actor: signal.actor, ticket });
    const known = this.#tickets.get(key);
    const item = this.#core.runtime.actors.of(itemChart, known);
    if (item && !item.active.has("closed.withdrawn")) {
      const { id, active } = this.#items.send(item.id, { type: "askerReturned" });
      // Auto mode could only park it while no caller was there to be told.
      if (active.has("open.place.parked") && item.active.has("open.asker.inPane"))
        this.#items.send(id, { type: "auto.on" });
      return id;
    }
    const id = this.#raise({ ...signal, key, ...(item && { since: item.context.since }) });
    this.#tickets.put(key, id);
    return id;
  }

  /** An asker that auto mode let go may ask the same again. That is one item, in the place of the first. */
  #raise(signal: Signal & { actor: string }): string {
    const earlier = this.#items
      .of(signal.actor)
      .find((item) => item.active.has("open.asker.released") && this.#items.asksTheSame(item, signal));
    if (!earlier) return this.#topic.raise(signal);
    if (earlier.active.has("open.place.parked")) return earlier.id;
    this.#items.send(earlier.id, { type: "withdraw" });
    return this.#topic.raise({ ...signal, since: earlier.context.since });
  }

  #left(id: string): void {
    this.#core.runtime.transaction.insist(() => {
      const item = this.#core.runtime.actors.of(itemChart, id);
      if (item && !this.#callers.has(id) && this.#blocks(item)) this.#items.send(id, { type: this.#whenLeft });
    });
  }

  /** An asker that auto mode released holds no call any more. */
  #mailLateAnswer(outcome: Outcome, { active, context: { actor } }: Item, request: Request): void {
    if (!actor || outcome.by === "auto" || !active.has("open.asker.released")) return;
    // In quotes, since this comes from the boss and those words do not.
    const text = `You asked, in your own words: ${JSON.stringify(oneLine(request.text, 300))}\nThe answer: ${answerWords(outcome)}`;
    this.#core.mail.post({ from: outcome.operator ?? theBoss, to: actor, kind: "answer", wakes: true, text });
  }
}
