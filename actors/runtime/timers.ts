import type { Clock, Collection, Store } from "./ports.ts";
import type { Transaction } from "./transaction.ts";

interface Deadline {
  topic: string;
  key: string;
  at: number;
  data: unknown;
}

export interface Timer<Data> {
  /** Replaces the deadline under the same key. */
  set(key: string, ms: number, data: Data): void;
  clear(key: string): void;
}

/** Deadlines as stored data, so that they survive a restart. One that passed meanwhile fires at the start. */
export class Timers {
  readonly #deadlines: Collection<Deadline>;
  readonly #transaction: Transaction;
  readonly #clock: Clock;
  readonly #handlers = new Map<string, (data: never) => void>();
  readonly #armed = new Map<string, () => void>();

  constructor(store: Store, transaction: Transaction, clock: Clock) {
    this.#deadlines = store.collection("deadline");
    this.#transaction = transaction;
    this.#clock = clock;
  }

  /** `fire` runs inside the transaction that deletes the deadline. */
  topic<Data>(topic: string, fire: (data: Data) => void): Timer<Data> {
    this.#handlers.set(topic, fire);
    return {
      set: (name, ms, data) => {
        const deadline = { topic, key: `${topic}/${name}`, at: this.#clock.now() + ms, data };
        this.#deadlines.put(deadline.key, deadline);
        this.#transaction.afterCommit(() => this.#arm(deadline));
      },
      clear: (name) => {
        const key = `${topic}/${name}`;
        if (!this.#deadlines.get(key)) return;
        this.#deadlines.delete(key);
        this.#transaction.afterCommit(() => this.#disarm(key));
      },
    };
  }

  start(): void {
    for (const deadline of this.#deadlines.list()) this.#arm(deadline);
  }

  #disarm(key: string): void {
    this.#armed.get(key)?.();
    this.#armed.delete(key);
  }

  #arm({ topic, key, at, data }: Deadline): void {
    this.#disarm(key);
    const fire = (): void => {
      // It may have been cleared or moved in the batch that is still open.
      if (this.#deadlines.get(key)?.at !== at) return;
      this.#armed.delete(key);
      this.#deadlines.delete(key);
      this.#handlers.get(topic)?.(data as never);
    };
    const cancel = this.#clock.after(Math.max(0, at - this.#clock.now()), () => this.#transaction.insist(fire));
    this.#armed.set(key, cancel);
  }
}
