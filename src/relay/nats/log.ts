import * as z from "zod";
import { coalesced } from "../../../actors/coalesced.ts";
import { pack, unpack } from "../../link/crypto/packing.ts";
import type { Message, Stream } from "./stream.ts";

const anything = z.unknown();

/** Only relays write here, and each has checked what it wrote. */
export const decoded = <Value>({ buffer, byteOffset, byteLength }: Uint8Array): Value =>
  unpack(anything, Buffer.from(buffer, byteOffset, byteLength)) as Value;

/** `isNews` is false for what was read afterwards, which may be old. */
type Apply<Value> = (value: Value, seq: number, isNews: boolean) => void;

/**
 * Follows the messages under one key, each once and in order. Every relay sees the same order, so where two writes
 * compete, all agree that the first has won.
 */
export class Log<Value> {
  readonly #stream: Stream;
  readonly #key: string;
  readonly #apply: Apply<Value>;
  /** All that is stored up to this sequence has been applied. */
  #known = 0;
  /** It has read to the end, and has seen no gap since. */
  #isCaughtUp = false;

  constructor(stream: Stream, key: string, apply: Apply<Value>) {
    this.#stream = stream;
    this.#key = key;
    this.#apply = apply;
  }

  /** Resolves once all that was stored before the call is applied. */
  readonly catchUp = coalesced(async () => {
    for (;;) {
      const known = this.#known;
      const message = await this.#stream.next(this.#key, known + 1);
      if (this.#known < known) continue;
      if (!message) break;
      this.#take(message, false);
    }
    this.#isCaughtUp = true;
  });

  /**
   * News of a message. It names the one stored before it, which shows whether news was lost. NATS 2.9 also names
   * none (0) if the newest was deleted and older ones remain, so a log that may lack those must look.
   */
  hear(message: Message, previous: number): void {
    const isNext = previous === 0 ? this.#isCaughtUp : previous <= this.#known;
    if (isNext) this.#take(message, true);
    else {
      this.#isCaughtUp = false;
      this.catchUp().catch(() => {});
    }
  }

  /** Whatever is stored from this sequence on is applied again, with the next news or the next `catchUp`. */
  rewind(seq: number): void {
    this.#known = Math.min(this.#known, seq - 1);
    this.#isCaughtUp = false;
  }

  /** Resolves once it is stored, and applied after all that came before it. */
  async append(value: Value, options = { repeatable: true }): Promise<void> {
    if ((await this.#stream.append(this.#key, pack(value), options)) > this.#known) await this.catchUp();
  }

  #take({ seq, data }: Message, isNews: boolean): void {
    if (seq <= this.#known) return;
    this.#known = seq;
    this.#apply(decoded(data), seq, isNews);
  }
}
