import * as z from "zod";
import { pack, unpack } from "../../link/crypto/packing.ts";
import { coalesced } from "../coalesced.ts";
import type { Message, Stream } from "./stream.ts";

const anything = z.unknown();

/** Only relays write here, and each has checked what it wrote. */
export const decoded = <Value>({ buffer, byteOffset, byteLength }: Uint8Array): Value =>
  unpack(anything, Buffer.from(buffer, byteOffset, byteLength)) as Value;

/**
 * Follows the messages under one key, each once and in order. Every relay sees the same order, so where two writes
 * compete, all agree that the first has won.
 */
export class Log<Value> {
  readonly #stream: Stream;
  readonly #key: string;
  readonly #apply: (value: Value, seq: number) => void;
  /** All that is stored up to this sequence has been applied. */
  #known = 0;

  constructor(stream: Stream, key: string, apply: (value: Value, seq: number) => void) {
    this.#stream = stream;
    this.#key = key;
    this.#apply = apply;
  }

  /** Resolves once all that was stored before the call is applied. */
  readonly catchUp = coalesced(async () => {
    for (;;) {
      const message = await this.#stream.next(this.#key, this.#known + 1);
      if (!message) return;
      this.#take(message);
    }
  });

  /**
   * News of a message. It names the one stored before it, which shows whether news was lost. That proves no more:
   * NATS 2.9 names none if the newest was deleted, though older ones remain.
   */
  hear(message: Message, previous: number): void {
    if (previous <= this.#known) this.#take(message);
    else this.catchUp().catch(() => {});
  }

  /** Resolves once it is stored, and applied after all that came before it. */
  async append(value: Value, options = { repeatable: true }): Promise<void> {
    if ((await this.#stream.append(this.#key, pack(value), options)) > this.#known) await this.catchUp();
  }

  #take({ seq, data }: Message): void {
    if (seq <= this.#known) return;
    this.#known = seq;
    this.#apply(decoded(data), seq);
  }
}
