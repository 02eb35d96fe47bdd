import type { EventObject } from "xstate";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { type Actor, supervisorsAttention } from "./actor.ts";
import type { Clock, Collection, Log, Store, Supervision } from "./ports.ts";
import { afterCrash, backoffMs, defaultRestartPolicy, takesEvents } from "./restart-policy.ts";
import type { Timer, Timers } from "./timers.ts";

interface KeptEvent {
  key: string;
  event: EventObject;
  isNews: boolean;
}

export interface Supervised {
  get(id: string): Actor | undefined;
  /** Journals a change of supervision as `event`. */
  note(actor: Actor, supervision: Supervision | null, event: EventObject): void;
  tell(id: string, event: EventObject): void;
  newKey(): string;
}

/** An actor that crashes now and then, and is never held, is never released either. */
const parkedKept = 100;

/** Applies the restart policy, and keeps the events that an actor could not take. */
export class Supervisor {
  readonly #parked: Collection<KeptEvent>;
  readonly #waiting: Collection<KeptEvent>;
  readonly #restart: Timer<string>;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #actors: Supervised;
  readonly #onHold: ((actor: Actor) => void)[] = [];
  readonly #onRecovery: ((actor: Actor) => void)[] = [];

  constructor(ports: { store: Store; clock: Clock; log: Log }, timers: Timers, actors: Supervised) {
    this.#parked = ports.store.collection("parked-event");
    this.#waiting = ports.store.collection("waiting-event");
    this.#clock = ports.clock;
    this.#log = ports.log;
    this.#actors = actors;
    this.#restart = timers.topic("restart", (id) => {
      const actor = actors.get(id);
      if (actor?.supervision?.health !== "restarting") return;
      actors.note(actor, { ...actor.supervision, health: "recovered" }, { type: "supervisor.restarted" });
      this.#recover(id);
    });
  }

  /** The supervisor's rows are no steps of a chart. These two are told of them, inside the transaction. */
  onHold(listener: (actor: Actor) => void): void {
    this.#onHold.push(listener);
  }

  onRecovery(listener: (actor: Actor) => void): void {
    this.#onRecovery.push(listener);
  }

  crashed(actor: Actor, event: EventObject, error: unknown, isNews: boolean): void {
    const policy = actor.chart.restart ?? defaultRestartPolicy;
    const supervision = afterCrash(policy, actor.supervision, this.#clock.now(), reasonOf(error));
    const missed = isNews ? event.type : actor.supervision?.missed;
    if (missed) supervision.missed = missed;
    const held = supervision.health === "held";
    this.#log.error({ actor: actor.id, event: event.type, held, err: error }, "actor crashed");
    this.#keep(this.#parked, actor.id, event, isNews);
    for (const { key } of this.#parked.list(actor.id).slice(0, -parkedKept)) this.#parked.delete(key);
    const row = { type: held ? "supervisor.held" : "supervisor.crashed", on: event.type, error: supervision.error };
    this.#actors.note(actor, supervision, row);
    if (held) for (const listener of this.#onHold) listener(actor);
    else this.#restart.set(actor.id, backoffMs(policy, supervision), actor.id);
  }

  postpone(id: string, event: EventObject): void {
    this.#keep(this.#waiting, id, event, true);
  }

  parked(id: string): EventObject[] {
    return this.#parked.list(id).map(({ event }) => event);
  }

  /** Gives an actor a fresh budget. The events that it threw on are dropped, unless `retry`. */
  release(actor: Actor, { retry }: { retry: boolean }): void {
    if (!actor.supervision) throw new Refusal("not-held", `${actor.about.name} has not crashed, so nothing is held.`);
    this.#actors.note(actor, null, { type: "supervisor.released" });
    if (retry) this.#replay(this.#parked, actor.id);
    else for (const { key } of this.#parked.list(actor.id)) this.#parked.delete(key);
    this.#recover(actor.id);
  }

  /** Takes the event of an option that the supervisor's own attention offers. Returns false for any other. */
  answer(actor: Actor, event: string): boolean {
    if (!supervisorsAttention(actor)?.options.some((option) => option.event === event)) return false;
    // The sender of a command was told that it failed, and may have decided otherwise since.
    for (const { key, isNews } of this.#parked.list(actor.id)) if (!isNews) this.#parked.delete(key);
    this.release(actor, { retry: event === "resend" });
    return true;
  }

  forget(id: string): void {
    for (const events of [this.#parked, this.#waiting]) for (const { key } of events.list(id)) events.delete(key);
  }

  #recover(id: string): void {
    this.#replay(this.#waiting, id);
    const actor = this.#actors.get(id);
    if (actor && takesEvents(actor.supervision)) for (const listener of this.#onRecovery) listener(actor);
  }

  #keep(events: Collection<KeptEvent>, id: string, event: EventObject, isNews: boolean): void {
    const key = this.#actors.newKey();
    events.put(key, { key, event, isNews }, id);
  }

  #replay(events: Collection<KeptEvent>, id: string): void {
    for (const { key, event } of events.list(id)) {
      events.delete(key);
      this.#actors.tell(id, event);
    }
  }
}
