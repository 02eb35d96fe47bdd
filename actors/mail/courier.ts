import { type Delivery, deliveryOf, type Message } from "../../machines/message.ts";
import type { Presence } from "../presence/presence.ts";
import type { Transaction } from "../runtime/transaction.ts";

/** In characters. One push stays below the frame limit, and a receiver that reads nothing costs little memory. */
const pushSize = 512 * 1024;
const windowSize = 8 * pushSize;

interface Round {
  unsent: string[];
  /** Sizes of the messages that were pushed and are not yet confirmed. */
  unconfirmed: Map<string, number>;
  load: number;
}

export interface Inboxes {
  /** Ids of the queued messages that go to this agent's connection, in order. */
  queued(id: string): string[];
  read(message: string): Message | undefined;
}

/** Pushes queued messages down each connection, in order. A new connection gets all of them again. */
export class Courier {
  readonly #presence: Presence;
  readonly #inboxes: Inboxes;
  readonly #rounds = new Map<string, Round>();
  /** Those of the commit that has just ended, which need not be read back. */
  readonly #justQueued = new Map<string, Message>();

  constructor(presence: Presence, inboxes: Inboxes, transaction: Transaction) {
    this.#presence = presence;
    this.#inboxes = inboxes;
    presence.onLink((id, connected) => {
      this.#rounds.delete(id);
      if (!connected) return;
      // A message whose commit is still open may yet be refused, and its sender would then send it again.
      void transaction.whenSettled(() => {
        if (!presence.isConnected(id)) return;
        this.#rounds.set(id, { unsent: inboxes.queued(id), unconfirmed: new Map(), load: 0 });
        this.#pushSoon(id);
      });
    });
  }

  add(message: Message): void {
    const round = this.#rounds.get(message.to);
    if (!round) return;
    round.unsent.push(message.id);
    this.#justQueued.set(message.id, message);
    this.#pushSoon(message.to);
    queueMicrotask(() => this.#justQueued.delete(message.id));
  }

  confirmed(to: string, message: string): void {
    const round = this.#rounds.get(to);
    if (!round) return;
    this.#justQueued.delete(message);
    round.load -= round.unconfirmed.get(message) ?? 0;
    round.unconfirmed.delete(message);
    this.#pushSoon(to);
  }

  /** After the rest of this commit's work, so that messages which were committed together travel together. */
  #pushSoon(to: string): void {
    queueMicrotask(() => {
      const round = this.#rounds.get(to);
      while (round?.unsent.length && round.load < windowSize) {
        const deliveries = this.#nextPush(round);
        if (deliveries.length > 0) this.#presence.push(to, "messages", deliveries);
      }
    });
  }

  #nextPush(round: Round): Delivery[] {
    const deliveries: Delivery[] = [];
    const limit = round.load + pushSize;
    while (round.unsent.length > 0 && round.load < limit) {
      const id = round.unsent.shift() ?? "";
      const message = this.#justQueued.get(id) ?? this.#inboxes.read(id);
      if (!message || round.unconfirmed.has(message.id)) continue;
      deliveries.push(deliveryOf(message));
      round.unconfirmed.set(message.id, message.text.length);
      round.load += message.text.length;
    }
    return deliveries;
  }
}
