import type { Message } from "../../machines/message.ts";
import type { Mail } from "../mail/mail.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

const perRun = { events: 50, characters: 64_000 };
const failuresBeforeParking = 2;

/** What is known of a message in a desk's inbox. The mail keeps the message itself. */
export interface InboxEvent {
  id: string;
  desk: string;
  length: number;
  /** A quiet one starts no run, and goes along with the next. */
  wakes: boolean;
  fromBoss: boolean;
  /** The boss's messages on whose authority it was sent. */
  boss: readonly string[];
  peer: string | null;
  /** The agent that it is news of. */
  about: string | null;
  run: string | null;
  failures: number;
  possiblyHandled: boolean;
  parked: boolean;
}

const waits = ({ run, parked }: InboxEvent): boolean => !run && !parked;

/** Events share a run only if they carry the same authority. */
const laneOf = ({ fromBoss, boss, peer }: InboxEvent): string => (fromBoss ? "boss" : JSON.stringify([boss, peer]));

/** The events of towers and the head: which share a run, and what becomes of them when it fails. */
export class DeskInbox {
  readonly #events: Collection<InboxEvent>;
  readonly #mail: Mail;

  constructor(runtime: Runtime, mail: Mail) {
    this.#events = runtime.collection("tower-event");
    this.#mail = mail;
  }

  get(id: string): InboxEvent | undefined {
    return this.#events.get(id);
  }

  of(desk: string): InboxEvent[] {
    return this.#events.list(desk);
  }

  put(event: InboxEvent): void {
    this.#events.put(event.id, event, event.desk);
  }

  message({ id, peer }: InboxEvent): Message | undefined {
    const message = this.#mail.read(id);
    return message && peer ? { ...message, from: { ...message.from, peer } } : message;
  }

  /** Whether a quiet event of this length can count on a later run to take it along. */
  canWait(desk: string, length: number): boolean {
    return length <= perRun.characters / 2 && this.#events.count(desk) <= perRun.events;
  }

  /** The event that the next run is for: the boss's, else the oldest. */
  next(desk: string): InboxEvent | undefined {
    const waiting = this.of(desk).filter((event) => event.wakes && waits(event));
    return waiting.find(({ fromBoss }) => fromBoss) ?? waiting[0];
  }

  /** All that can share a run with `first`. One that has failed runs alone, so that it takes no other down with it. */
  batchFor(first: InboxEvent): InboxEvent[] {
    if (first.failures > 0) return [first];
    let room = perRun.characters - first.length;
    const others = this.of(first.desk).filter(
      (event) => event.id !== first.id && !event.parked && event.failures === 0,
    );
    const fitting = [
      ...others.filter((event) => event.wakes && laneOf(event) === laneOf(first)),
      ...others.filter(({ wakes }) => !wakes),
    ].filter((event) => {
      room -= event.length;
      return room >= 0;
    });
    return [first, ...fitting].slice(0, perRun.events);
  }

  takenBy(desk: string, run: string): InboxEvent[] {
    return this.of(desk).filter((event) => event.run === run);
  }

  remove(events: readonly InboxEvent[], state: "delivered" | "failed"): void {
    for (const { id, desk } of events) {
      this.#events.delete(id);
      this.#mail.settle(desk, [id], state);
    }
  }

  /** Puts a run's events back. Returns those that are parked now. */
  giveBack(events: readonly InboxEvent[], how: "failed" | "interrupted" | "stopped"): InboxEvent[] {
    const returned = events.map((event) => {
      const failures = event.failures + (how === "failed" && event.wakes ? 1 : 0);
      const parked = event.wakes && (how === "stopped" || failures >= failuresBeforeParking);
      return { ...event, run: null, failures, parked };
    });
    for (const event of returned) this.put(event);
    return returned.filter(({ parked }) => parked);
  }

  parked(desk: string): InboxEvent[] {
    return this.of(desk).filter(({ parked }) => parked);
  }
}
