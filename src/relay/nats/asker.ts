import { createInbox, type Msg, type NatsConnection, NoRespondersError, TimeoutError } from "@nats-io/transport-node";

export const requestMs = 2500;
const lookMs = 250;

interface Question {
  subject: string;
  /** In looks, so that a pause of this process does not expire what was answered meanwhile. */
  due: number;
  resolve(answer: Msg): void;
  reject(error: Error): void;
}

/**
 * Requests that share one timer. The client's own `request` makes a timer and an error with its stack for each,
 * also for one that is answered, and each envelope takes two.
 */
export class Asker {
  readonly #connection: NatsConnection;
  readonly #inbox = `${createInbox()}.`;
  /** By the subject of the answer, oldest first. */
  readonly #open = new Map<string, Question>();
  #count = 0;
  #looks = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(connection: NatsConnection) {
    this.#connection = connection;
    connection.subscribe(`${this.#inbox}*`, { callback: (error, answer) => void (error || this.#hear(answer)) });
  }

  ask(subject: string, data: Uint8Array): Promise<Msg> {
    return new Promise((resolve, reject) => {
      const reply = this.#inbox + this.#count++;
      this.#connection.publish(subject, data, { reply });
      this.#open.set(reply, { subject, due: this.#looks + 1 + requestMs / lookMs, resolve, reject });
      this.#timer ??= setTimeout(() => this.#expire(), lookMs);
    });
  }

  /** A request whose answer is not wanted. */
  tell(subject: string, data: Uint8Array): void {
    this.#connection.publish(subject, data);
  }

  #hear(answer: Msg): void {
    const { subject: reply, data } = answer;
    const question = this.#open.get(reply);
    if (!question) return;
    this.#open.delete(reply);
    if (data.length === 0 && answer.headers?.code === 503) question.reject(new NoRespondersError(question.subject));
    else question.resolve(answer);
  }

  #expire(): void {
    this.#looks++;
    for (const [reply, { due, reject }] of this.#open) {
      if (due > this.#looks) break;
      this.#open.delete(reply);
      reject(new TimeoutError());
    }
    if (this.#open.size > 0) this.#timer?.refresh();
    else this.#timer = undefined;
  }
}
