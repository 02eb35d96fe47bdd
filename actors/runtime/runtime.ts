import type { EventObject } from "xstate";
import type { Step } from "../../machines/actor-view.ts";
import type { AnyChart, Chart, RuntimeEffect } from "../../machines/chart.ts";
import { whatWas } from "../../machines/context-change.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { type Actor, makeActor } from "./actor.ts";
import { type Decision, LiveMachine } from "./live-machine.ts";
import { newId } from "./new-id.ts";
import { type JobResult, Outbox } from "./outbox.ts";
import type { Clock, Collection, Log, Store } from "./ports.ts";
import { type ChartOf, Registry } from "./registry.ts";
import { takesEvents } from "./restart-policy.ts";
import { Supervisor } from "./supervisor.ts";
import { type Timer, Timers } from "./timers.ts";
import { Transaction, Unavailable } from "./transaction.ts";

/** `before` is undefined for an actor that was just made. */
export interface Change<Context = unknown, Event = EventObject> {
  before: Actor<Context> | undefined;
  actor: Actor<Context>;
  event: Event | { type: "created" };
  step: Step;
}

type EffectHandler = (effect: never, actor: never) => void;
type JobHandler = (effect: never, actor: never, again: boolean) => Promise<JobResult<EventObject>>;

/** More than a usual net has. Beyond it an XState actor is made again from its snapshot when needed. */
const liveMachines = 256;
/**
 * Then only one in so many takes the oldest one's place. If each did, agents that take turns would use none twice, and
 * each would live just long enough to reach V8's old space.
 */
const newcomersPerPlace = 32;

function detailOf(event: EventObject): Step["detail"] {
  const { type: _type, facts: _facts, ...detail } = event as EventObject & { facts?: unknown };
  return Object.keys(detail).length > 0 ? detail : null;
}

/** Brings charts to life: gives them events, journals what they decide, and carries out their effects. */
export class Runtime {
  readonly actors: Registry;
  readonly transaction: Transaction;
  readonly timers: Timers;
  readonly supervisor: Supervisor;
  readonly clock: Clock;
  readonly log: Log;
  readonly #store: Store;
  readonly #outbox: Outbox;
  readonly #chartTimer: Timer<{ id: string; event: EventObject }>;
  readonly #live = new Map<string, LiveMachine>();
  readonly #effects = new Map<string, EffectHandler[]>();
  readonly #jobs = new Map<string, JobHandler>();
  readonly #observers: ReadonlyMap<AnyChart, ((change: never) => void)[]>;
  readonly #forgetters: ((actor: Actor) => void)[] = [];
  /** Events told during a step. They wait until it is complete, so no actor is entered twice. */
  #told: [string, EventObject][] | undefined;
  #seq: number;
  #newcomers = 0;

  constructor(ports: { store: Store; clock: Clock; log: Log }, charts: readonly AnyChart[]) {
    const { store, clock, log } = ports;
    this.#store = store;
    this.clock = clock;
    this.log = log;
    this.#seq = store.lastSeq();
    this.#observers = new Map(charts.map((chart) => [chart, []]));
    this.actors = new Registry(store, charts);
    this.transaction = new Transaction(store, clock, log);
    this.timers = new Timers(store, this.transaction, clock);
    const tell = (id: string, event: EventObject): void => this.tellAny(id, event);
    this.#chartTimer = this.timers.topic("chart", ({ id, event }) => tell(id, event));
    this.supervisor = new Supervisor(ports, this.timers, {
      get: (id) => this.actors.get(id),
      note: (actor, supervision, event) => {
        this.#record(actor, makeActor({ ...actor, supervision, seq: ++this.#seq }), event, [], null);
      },
      tell,
      newKey: () => newId("event"),
    });
    this.#outbox = new Outbox(store, this.transaction, log, {
      tell,
      run: async ({ actor: id, effect }, again) => {
        const actor = this.actors.get(id);
        return this.#jobs.get(`${actor?.chart.name}/${effect.type}`)?.(effect as never, actor as never, again);
      },
    });
    this.transaction.onCommit(({ actors }) => {
      for (const { id, ended } of actors) if (ended) this.#replace(id, undefined);
    });
  }

  /** Call once every handler is registered: it re-arms deadlines and runs unfinished jobs. */
  start(): void {
    this.timers.start();
    this.#outbox.start();
  }

  collection<Value>(name: string): Collection<Value> {
    return this.#store.collection(name);
  }

  /** Committed rows of one actor, ending at row `seq`. */
  history(seq: number, limit: number): Step[] {
    return this.#store.history(seq, limit);
  }

  /** Handles an effect inside the transaction of the step that emitted it. */
  onEffect<Context, Event extends EventObject, Effect extends EventObject, Type extends Effect["type"]>(
    chart: Chart<Context, Event, Effect, unknown>,
    type: Type,
    handle: (effect: Extract<Effect, { type: Type }>, actor: Actor<Context>) => void,
  ): void {
    const key = `${chart.name}/${type}`;
    this.#effects.set(key, [...(this.#effects.get(key) ?? []), handle]);
  }

  /** Handles an effect on the world, after the commit and at least once. A throw becomes `job.failed`. */
  onJob<Context, Event extends EventObject, Effect extends EventObject, Type extends Effect["type"]>(
    chart: Chart<Context, Event, Effect, unknown>,
    type: Type,
    run: (
      effect: Extract<Effect, { type: Type }>,
      actor: Actor<Context>,
      again: boolean,
    ) => Promise<JobResult<NoInfer<Event>>>,
  ): void {
    this.#jobs.set(`${chart.name}/${type}`, run);
  }

  /** Sees each step of a chart's actors inside its transaction, refusals included. */
  onStep<Context, Event extends EventObject>(
    chart: Chart<Context, Event, EventObject, unknown>,
    observe: (change: Change<Context, Event>) => void,
  ): void {
    this.#observers.get(chart)?.push(observe);
  }

  onAnyStep(observe: (change: Change) => void): void {
    for (const observers of this.#observers.values()) observers.push(observe);
  }

  /** Runs when a crashed actor takes events again, and has had those that waited. Ask it afresh what it has missed. */
  onRecovery<Context>(chart: ChartOf<Context>, recovered: (actor: Actor<Context>) => void): void {
    this.supervisor.onRecovery((actor) => actor.chart === chart && recovered(actor as Actor<Context>));
  }

  /** Deletes what a subject has stored for an ended actor, in the transaction that forgets it. */
  onForget<Context>(chart: ChartOf<Context>, forget: (actor: Actor<Context>) => void): void {
    this.#forgetters.push((actor) => actor.chart === chart && forget(actor as Actor<Context>));
  }

  /** Deletes an actor that `actors.endedAfter` has just given, unless a job of its own is unfinished. */
  forget(actor: Actor): void {
    if (this.#outbox.has(actor.id)) return;
    for (const forget of this.#forgetters) forget(actor);
    this.supervisor.forget(actor.id);
    this.#store.forget(actor.id);
  }

  create<Context, Input>(
    chart: Chart<Context, EventObject, EventObject, Input>,
    id: string,
    input: NoInfer<Input>,
  ): Actor<Context> {
    const make = (): void => {
      const live = new LiveMachine(chart.machine, { input });
      const decision = live.lastDecision();
      const now = this.clock.now();
      const actor = makeActor({ id, chart, ...decision, supervision: null, createdAt: now, since: now, seq: 0 });
      this.#keepLive(id, live);
      this.#apply(undefined, actor, { type: "created" }, decision);
    };
    this.#toCompletion(() => this.transaction.atomically(make, { keepRefused: false }));
    return this.actors.get(id) as Actor<Context>;
  }

  /**
   * Sends an event whose sender waits for the answer. Throws the chart's refusal; returns the actor after it.
   * Within another actor's step, one that crashes or takes no events is returned as it is, so that the asker does not
   * crash with it. The event then waits as news does, unless it has `facts`, which go stale: see `onRecovery`.
   */
  ask<Context, Event extends EventObject>(
    chart: Chart<Context, Event, EventObject, unknown>,
    id: string,
    event: NoInfer<Event>,
  ): Actor<Context> {
    const actor = this.actors.of(chart, id);
    if (!actor) throw new Refusal("unknown-actor", `${id} is no ${chart.name}.`);
    const isNested = this.#told !== undefined;
    const isNews = isNested && !("facts" in event);
    if (!takesEvents(actor.supervision)) {
      if (!isNested) throw this.#unavailable(actor);
      if (isNews) this.supervisor.postpone(id, event);
      return actor;
    }
    const refusal = this.#toCompletion(() => this.#step(actor, event, isNews));
    if (refusal && !(isNested && refusal.code === "crashed")) throw refusal;
    return this.actors.get(id) as Actor<Context>;
  }

  /** Sends news. It is never lost: an actor that is restarting or held gets it afterwards. */
  tell<Event extends EventObject>(
    _chart: Chart<unknown, Event, EventObject, unknown>,
    id: string,
    event: NoInfer<Event>,
  ): void {
    this.tellAny(id, event);
  }

  tellAny<Event extends EventObject>(id: string, event: Event): void {
    this.#toCompletion(() => this.#told?.push([id, event]));
  }

  #toCompletion<Result>(work: () => Result): Result {
    if (this.#told) return work();
    const told: [string, EventObject][] = [];
    this.#told = told;
    try {
      const result = work();
      for (const [id, event] of told) {
        const actor = this.actors.get(id);
        if (actor && takesEvents(actor.supervision)) this.#step(actor, event, true);
        else if (actor) this.supervisor.postpone(id, event);
      }
      return result;
    } finally {
      this.#told = undefined;
    }
  }

  #step(actor: Actor, event: EventObject, isNews: boolean): Refusal | undefined {
    const toldBefore = this.#told?.length ?? 0;
    const take = (): Refusal | undefined => {
      const live = this.#live.get(actor.id) ?? LiveMachine.restore(actor);
      if (!actor.ended) this.#keepLive(actor.id, live);
      const decision = live.decide(event);
      return decision.edges.length > 0 ? this.#apply(actor, actor, event, decision) : undefined;
    };
    try {
      return this.transaction.atomically(take, { keepRefused: false });
    } catch (error) {
      this.#live.delete(actor.id);
      this.#told?.splice(toldBefore);
      this.supervisor.crashed(actor, event, error, isNews);
      const cause = `${actor.about.name} crashed on ${event.type} (${reasonOf(error)})`;
      return new Refusal("crashed", `${cause} and is back at its last snapshot. See sb actor show ${actor.id}.`);
    }
  }

  #apply(before: Actor | undefined, base: Actor, event: EventObject, decision: Decision): Refusal | undefined {
    const { configuration, context, edges } = decision;
    const effects = decision.effects as RuntimeEffect[];
    const code = effects.find((effect) => effect.type === "refuse")?.code;
    const refusal = code ? { code, reason: base.chart.explain(code, base, event) } : null;
    const since = configuration === base.configuration ? base.since : this.clock.now();
    const { id, chart, supervision, createdAt } = base;
    const actor = makeActor({ id, chart, configuration, context, supervision, createdAt, since, seq: ++this.#seq });
    const step = this.#record(before, actor, event, edges, refusal);
    this.#moveKeys(before, actor);
    for (const [index, effect] of effects.entries()) this.#carryOut(effect, actor, index);
    const change = { before, actor, event, step };
    for (const observe of this.#observers.get(actor.chart) ?? []) observe(change as never);
    return refusal ? new Refusal(refusal.code, refusal.reason) : undefined;
  }

  #record(
    before: Actor | undefined,
    actor: Actor,
    event: EventObject,
    edges: string[],
    refusal: Step["refusal"],
  ): Step {
    const step: Step = {
      seq: actor.seq,
      previous: before?.seq ?? 0,
      at: this.clock.now(),
      actor: actor.id,
      event: event.type,
      from: before?.configuration.leaves ?? [],
      to: actor.configuration.leaves,
      edges,
      refusal,
      detail: detailOf(event),
      was: (before && whatWas(before.context, actor.context)) ?? null,
    };
    const held = this.actors.swap(actor.id, actor);
    this.transaction.record(actor, step, () => this.#replace(actor.id, held));
    return step;
  }

  #keepLive(id: string, live: LiveMachine): void {
    const findsNoPlace = this.#live.size >= liveMachines && !this.#live.has(id);
    if (findsNoPlace && ++this.#newcomers % newcomersPerPlace !== 0) return;
    if (this.#live.set(id, live).size > liveMachines) this.#live.delete(this.#live.keys().next().value ?? id);
  }

  #replace(id: string, actor: Actor | undefined): void {
    this.actors.swap(id, actor);
    this.#live.delete(id);
  }

  #moveKeys(before: Actor | undefined, actor: Actor): void {
    const held = (before && actor.chart.keys?.(before)) ?? [];
    const wanted = actor.chart.keys?.(actor) ?? [];
    for (const key of held) if (!wanted.includes(key)) this.#store.releaseKey(key);
    for (const key of wanted) if (!held.includes(key)) this.#store.takeKey(key, actor.id);
  }

  #carryOut(effect: RuntimeEffect, actor: Actor, index: number): void {
    const { id, chart, seq } = actor;
    if (effect.type === "timer.set")
      this.#chartTimer.set(`${id}/${effect.name}`, effect.ms, { id, event: effect.event });
    if (effect.type === "timer.clear") this.#chartTimer.clear(`${id}/${effect.name}`);
    const key = `${chart.name}/${effect.type}`;
    for (const handle of this.#effects.get(key) ?? []) handle(effect as never, actor as never);
    if (this.#jobs.has(key)) this.#outbox.add({ key: `${seq}/${index}`, actor: id, effect });
  }

  #unavailable({ id, about, supervision }: Actor): Refusal {
    return supervision?.health === "held"
      ? new Unavailable("held", `${about.name} kept crashing and is held. The boss can run: sb actor release ${id}`)
      : new Unavailable("restarting", `${about.name} is restarting after a crash. Try again in a moment.`);
  }
}
