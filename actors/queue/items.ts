import { autoId } from "../../machines/auto/chart.ts";
import { autoNote } from "../../machines/auto/notes.ts";
import { type Sender, theBoss } from "../../machines/message.ts";
import { itemChart, itemKey, itemsOf } from "../../machines/queue/chart.ts";
import type { Answer, ItemKind, Outcome, Request, Verdict } from "../../machines/queue/item.ts";
import type { AutoRule, ItemContext, ItemEvent } from "../../machines/queue/machine.ts";
import { type Given, readAnswer } from "../../machines/queue/read-answer.ts";
import { Refusal } from "../../machines/refusal.ts";
import { bounded } from "../bounded.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

export type Item = Actor<ItemContext>;

export interface Signal extends Partial<Request> {
  /** Raising the same request under the same key again changes nothing. Another request takes its place. */
  key: string;
  /** Who waits. The item goes when this actor ends. */
  actor: string | null;
  kind: ItemKind;
  text: string;
  /** Short for one question with these choices. */
  options?: readonly string[];
  /** By default auto mode parks it for the boss. */
  inAuto?: AutoRule;
  since?: number;
}

export interface Topic {
  /** Returns the item's id. */
  raise(signal: Signal): string;
  withdraw(key: string): void;
  /** The item that is open or was dismissed under a key. */
  find(key: string): Item | undefined;
}

/** Runs inside the transaction, with the item as it was. If it refuses the boss's answer, the item stays open. */
export type AnswerHandler = (outcome: Outcome, item: Item, request: Request) => void;

const answersKept = 2000;
const keptTextLength = 2000;
const longestText = 256 * 1024;

function usualVerdicts(kind: ItemKind, hasOptions: boolean): Verdict[] {
  if (hasOptions) return ["pick"];
  if (kind === "permission" || kind === "plan") return ["allow", "deny"];
  return kind === "question" ? ["reply"] : [];
}

function requestOf({ kind, text, options = [], command = null, ...given }: Omit<Signal, "key">): Request {
  const questions =
    given.questions ?? (options.length > 0 ? [{ text: "", options: [...options], multiple: false }] : []);
  const takes = given.takes ?? usualVerdicts(kind, questions.length > 0);
  if (text.length <= longestText) return { text, questions, command, takes };
  // What cannot be shown in full cannot be allowed from here. A permission keeps only the option that denies it.
  return {
    text: `${text.slice(0, longestText).toWellFormed()}\n[cut here; read the rest in its own pane]`,
    questions: kind === "permission" ? questions.map((one) => ({ ...one, options: one.options.slice(-1) })) : questions,
    command: null,
    takes: takes.filter((verdict) => verdict !== "allow" && verdict !== "edit"),
  };
}

/** Where no answer can be taken, what is wrong with this one does not matter: the chart says why. */
function readFor(item: Item, request: Request, given: Given): Answer {
  try {
    return readAnswer(request, given, item.context.kind);
  } catch (error) {
    if (item.ended || request.takes.length === 0) return { verdict: "reply", text: "" };
    throw error;
  }
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The boss's queue. Each subject raises its items under a topic of its own, and gets their answers there. */
export class Items {
  readonly #runtime: Runtime;
  readonly #requests: Collection<Request>;
  readonly #answers: Collection<{ request: Request; outcome: Outcome }>;
  readonly #handlers = new Map<string, AnswerHandler>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#requests = runtime.collection("item-request");
    this.#answers = bounded(runtime.collection("item-answer"), answersKept);
    for (const effect of ["asker.refuse", "asker.release"] as const) {
      runtime.onEffect(itemChart, effect, (_, item) =>
        this.#deliver(item, this.request(item.id), {
          verdict: "deny",
          reason: autoNote(item.context.kind),
          by: "auto",
        }),
      );
    }
    runtime.onForget(itemChart, ({ id }) => this.#requests.delete(id));
    runtime.onAnyStep(({ before, actor }) => {
      if (!actor.ended) return;
      if (actor.chart === itemChart && !actor.active.has("closed.dismissed")) this.#requests.delete(actor.id);
      else if (!before?.ended) for (const { id } of this.of(actor.id)) this.send(id, { type: "withdraw" });
    });
  }

  /** Call while wiring, so that answers find their handler after a restart. */
  topic(topic: string, onAnswer: AnswerHandler): Topic {
    this.#handlers.set(topic, onAnswer);
    const { actors } = this.#runtime;
    const find = (key: string): Item | undefined => actors.of(itemChart, actors.holder(itemKey(topic, key))?.id);
    return {
      find,
      raise: (signal) => this.#raise(topic, signal, find(signal.key)),
      withdraw: (key) => {
        const item = find(key);
        if (item) this.send(item.id, { type: "withdraw" });
      },
    };
  }

  open(): Item[] {
    return this.#runtime.actors.living(itemChart);
  }

  /** The open items of one actor. */
  of(actor: string): Item[] {
    return this.#runtime.actors.living(itemChart, itemsOf(actor));
  }

  get(id: string): Item {
    const item = this.#runtime.actors.of(itemChart, id);
    if (!item) throw new Refusal("unknown-item", `there is no item ${id}. See what waits: sb queue`);
    return item;
  }

  /** Of an answered item only the start of the text is kept, and of a withdrawn one nothing. */
  request(id: string): Request {
    const request = this.#requests.get(id) ?? this.#answers.get(id)?.request;
    return request ?? { text: "", questions: [], command: null, takes: [] };
  }

  asksTheSame({ id, context }: Item, signal: Omit<Signal, "key">): boolean {
    return context.kind === signal.kind && isSame(this.request(id), requestOf(signal));
  }

  /** What the asker was last told. */
  outcome(id: string): Outcome | undefined {
    return this.#answers.get(id)?.outcome;
  }

  send(id: string, event: ItemEvent): Item {
    const item = this.get(id);
    // Held, it would keep its key from the item that takes its place.
    if (event.type === "withdraw" && item.supervision) this.#runtime.supervisor.release(item, { retry: false });
    return this.#runtime.ask(itemChart, id, event);
  }

  /** The boss's answer. The first one wins; the same one again is harmless. */
  answer(id: string, given: Given, from: Sender = theBoss): { answer: Answer; isRepeat: boolean } {
    const item = this.get(id);
    const request = this.request(id);
    const answer = readFor(item, request, given);
    const outcome: Outcome = { ...answer, by: "boss", ...(from.operates && { operator: from }) };
    const isRepeat = isSame(this.outcome(id), outcome);
    const closing = (): Refusal | undefined => {
      try {
        this.send(id, { type: "answer", verdict: answer.verdict, facts: { isRepeat } });
      } catch (error) {
        // The chart's own refusal stays in the journal. Only the topic's takes the step back.
        if (error instanceof Refusal) return error;
        throw error;
      }
      if (!item.ended) this.#deliver(item, request, outcome);
      return undefined;
    };
    const refusal = this.#runtime.transaction.atomically(closing, { keepRefused: false });
    if (refusal) throw refusal;
    return { answer, isRepeat };
  }

  #raise(topic: string, signal: Signal, earlier: Item | undefined): string {
    const { actors, clock } = this.#runtime;
    const request = requestOf(signal);
    const { key, actor, kind, inAuto = "park" } = signal;
    if (earlier && this.asksTheSame(earlier, signal)) return earlier.id;
    if (earlier) this.send(earlier.id, { type: "withdraw" });
    const since = earlier && !earlier.ended ? earlier.context.since : (signal.since ?? clock.now());
    const id = newId("q");
    const raisedInAuto = actors.get(autoId)?.active.has("on") ?? false;
    this.#requests.put(id, request);
    const { takes } = request;
    this.#runtime.create(itemChart, id, { id, topic, key, actor, kind, since, takes, inAuto, raisedInAuto });
    return id;
  }

  #deliver(item: Item, request: Request, outcome: Outcome): void {
    const kept = { ...request, text: request.text.slice(0, keptTextLength).toWellFormed(), command: null };
    this.#answers.put(item.id, { request: kept, outcome });
    this.#handlers.get(item.context.topic)?.(outcome, item, request);
  }
}
