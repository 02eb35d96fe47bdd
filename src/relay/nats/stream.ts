import { setTimeout as pause } from "node:timers/promises";
import {
  type ApiError,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  type MsgRequest,
  StorageType,
} from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { coalesced } from "../../../actors/coalesced.ts";
import { endOfTick } from "../end-of-tick.ts";
import type { Asker } from "./asker.ts";

/** NATS's default `max_payload`. */
export const messageBytes = 1024 * 1024;
/** Outlasts an election, which begins 4 to 9 seconds after a leader has died. */
const patienceMs = 12_000;
/** A cluster that has just started may need several, for its own leader and then the stream's. */
const startingMs = 30_000;
const retryMs = 150;
/** "Sequence not found", and "no message found" where its whole block is gone. */
const deletedAlready = [10_043, 10_057];

export type StreamKind = "records" | "invites" | "mail";

export interface Message {
  seq: number;
  data: Uint8Array;
}

/** Where the leader repeats each message as it stores it. */
export const newsSubject = (kind: string, rest: string): string => `straw.news.${kind}.${rest}`;

const codeOf = (error: unknown): number | undefined => (error instanceof JetStreamApiError ? error.code : undefined);

/** Nobody listened, as between two leaders, so the request certainly had no effect. */
const wasUnheard = (error: unknown): boolean =>
  error instanceof Error && (error.name === "NoResponders" || wasUnheard(error.cause));

/**
 * One replicated stream, used only to append, read from its leader, and delete one message. NATS 2.9 is not safe
 * beyond that in a cluster: it checks an expected sequence before replication, so two writers can both pass, and a
 * node that replays a filtered purge after a restart drops the whole stream.
 */
export class Stream {
  readonly name: string;
  readonly kind: StreamKind;
  readonly #manager: JetStreamManager;
  readonly #asker: Asker;
  readonly #closed: AbortSignal;
  /** A new leader answers reads before it has applied its log. A write that it has confirmed shows that it has. */
  #isLeaderProved = false;
  #doubts = 0;
  #deleting: { seqs: number[]; done: Promise<void> } | undefined;

  constructor(kind: StreamKind, asker: Asker, manager: JetStreamManager, closed: AbortSignal) {
    this.name = `STRAW_${kind.toUpperCase()}`;
    this.kind = kind;
    this.#manager = manager;
    this.#asker = asker;
    this.#closed = closed;
  }

  /** One that exists is left as its operator has it. Returns its number of replicas, once it takes writes. */
  ensure(replicas: number, keptMs: number): Promise<number> {
    const { streams } = this.#manager;
    const subjects = this.#subject(">");
    const attempt = async (): Promise<number> => {
      const { config } = await streams.info(this.name).catch((error: unknown) => {
        if (codeOf(error) !== JetStreamApiCodes.StreamNotFound) throw error;
        return streams.add({
          name: this.name,
          subjects: [subjects],
          storage: StorageType.File,
          num_replicas: replicas,
          max_age: nanos(keptMs),
          deny_purge: true,
          republish: { src: subjects, dest: newsSubject(this.kind, ">") },
        });
      });
      await this.pulse();
      return config.num_replicas;
    };
    return this.#patiently(attempt, () => true, replicas > 1 ? startingMs : patienceMs);
  }

  /** Resolves with its sequence once a quorum has it. Only what is harmless twice is sent again after a silence. */
  append(key: string, data: Uint8Array, { repeatable }: { repeatable: boolean }): Promise<number> {
    return this.#patiently(
      () => this.#publish(key, data),
      (error) => repeatable || wasUnheard(error),
    );
  }

  /** The first message under a key from a sequence on. */
  next(key: string, from: number): Promise<Message | null> {
    const query = { seq: from, next_by_subj: this.#subject(key) } as MsgRequest;
    return this.#read(() => this.#manager.streams.getMessage(this.name, query));
  }

  /** How many messages each key under a prefix has, by the key's last part. */
  async counts(prefix: string): Promise<Map<string, number>> {
    const start = this.#subject(`${prefix}.`);
    const { state } = await this.#read(() => this.#manager.streams.info(this.name, { subjects_filter: `${start}*` }));
    return new Map(Object.entries(state.subjects ?? {}).map(([key, count]) => [key.slice(start.length), count]));
  }

  /** Each sequence must be one that the stream has given out: 2.9 resets a replica that meets a later one. */
  delete(seqs: readonly number[]): Promise<void> {
    this.#deleting ??= this.#deleteTogether();
    this.#deleting.seqs.push(...seqs);
    return this.#deleting.done;
  }

  /** Rejects unless a quorum takes a write now. */
  readonly pulse = coalesced(async () => {
    const doubts = this.#doubts;
    const seq = await this.#publish("relay.pulse", Buffer.from("."));
    this.#isLeaderProved = doubts === this.#doubts;
    this.delete([seq]).catch(() => {});
  });

  /** Rejects unless it has a leader now. */
  async probe(): Promise<void> {
    await this.#manager.streams.getMessage(this.name, { last_by_subj: this.#subject("relay.pulse") });
  }

  doubtLeader(): void {
    this.#isLeaderProved = false;
    this.#doubts++;
  }

  #subject(key: string): string {
    return `straw.${this.kind}.${key}`;
  }

  /**
   * Only the last delete of a tick asks for an answer, and all are sent again without one. Should an earlier one be
   * lost alone, its mail is offered once more, which a device allows for.
   */
  #deleteTogether(): { seqs: number[]; done: Promise<void> } {
    const subject = `$JS.API.STREAM.MSG.DELETE.${this.name}`;
    const seqs: number[] = [];
    const done = this.#patiently(async () => {
      if (this.#deleting?.seqs === seqs) this.#deleting = undefined;
      const requests = seqs.map((seq) => Buffer.from(`{"seq":${seq},"no_erase":true}`));
      const last = requests.pop();
      for (const request of requests) this.#asker.tell(subject, request);
      const error = last && (await this.#ask(subject, last)).error;
      if (error && !deletedAlready.includes(error.err_code)) throw new JetStreamApiError(error);
    });
    return { seqs, done };
  }

  async #publish(key: string, data: Uint8Array): Promise<number> {
    const { seq, error } = await this.#ask(this.#subject(key), data);
    if (error) throw new JetStreamApiError(error);
    return seq;
  }

  /** For the two requests that each envelope costs. JetStream's own client adds headers and copies to them. */
  async #ask(subject: string, data: Uint8Array): Promise<{ seq: number; error?: ApiError }> {
    return (await this.#asker.ask(subject, data)).json();
  }

  #read<Result>(read: () => Promise<Result>): Promise<Result> {
    return this.#patiently(async () => {
      for (;;) {
        const doubts = this.#doubts;
        if (!this.#isLeaderProved) await this.pulse();
        const result = await read();
        if (doubts === this.#doubts) return result;
      }
    });
  }

  async #patiently<Result>(
    attempt: () => Promise<Result>,
    mayRetry = (_: unknown): boolean => true,
    ms = patienceMs,
  ): Promise<Result> {
    const deadline = performance.now() + ms;
    await endOfTick();
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        this.doubtLeader();
        if (!mayRetry(error) || this.#closed.aborted || performance.now() > deadline) throw error;
        await pause(retryMs * (1 + Math.random()));
      }
    }
  }
}
