import type * as z from "zod";
import type { Pushes } from "../../machines/agent.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { ItemOf, OutputOf } from "./command.ts";
import type { Hello, Welcome } from "./commands/agent.ts";
import type { CommandName, Commands } from "./commands/index.ts";
import { decodeAnswer, encode, type RequestFrame } from "./frames.ts";
import { checkPlainPack } from "./plain-pack.ts";

export interface RequestOptions<Item = unknown> {
  signal?: AbortSignal | undefined;
  onItem?(item: Item, text: string): void;
  text?: RequestFrame["text"];
  asBoss?: boolean;
}

export interface Reply<Output = unknown> {
  result: Output;
  text: string;
}

export type InputOf<Name extends CommandName> = z.input<Commands[Name]["input"]>;

interface Pending {
  frame: RequestFrame;
  options: RequestOptions;
  settle(outcome: Reply | Error): void;
}

/**
 * The calling end of the protocol, over any transport. It outlives its connections: a request that has no
 * answer is sent again on the next one, under the same id, and a stream starts over.
 */
export class Client {
  readonly #pending = new Map<string, Pending>();
  readonly #pushListeners = new Map<string, ((data: never) => void)[]>();
  readonly #prefix = Math.random().toString(36).slice(2) + Date.now().toString(36);
  #count = 0;
  #send: ((bytes: Uint8Array) => void) | undefined;

  /** A connection has opened. The page sends no hello: its address is its proof. */
  async opened(send: (bytes: Uint8Array) => void, hello?: Hello): Promise<Welcome> {
    const unanswered = [...this.#pending.values()];
    this.#send = send;
    const welcome = hello && this.call("hello", hello);
    for (const { frame } of unanswered) send(encode(frame));
    return ((await welcome)?.result as Welcome | undefined) ?? { agent: null };
  }

  closed(): void {
    this.#send = undefined;
    for (const { frame, settle } of this.#pending.values()) {
      if (frame.command === "hello") settle(new Refusal("no-server", "the server closed the connection."));
    }
  }

  failPending(error: Error): void {
    for (const { settle } of this.#pending.values()) settle(error);
  }

  received(bytes: Uint8Array): void {
    const frame = decodeAnswer(bytes);
    if ("push" in frame) {
      for (const listener of this.#pushListeners.get(frame.push) ?? []) listener(frame.data as never);
      return;
    }
    const pending = this.#pending.get(frame.id);
    if ("item" in frame) pending?.options.onItem?.(frame.item, frame.text ?? "");
    else if ("error" in frame) pending?.settle(new Refusal(frame.error.code, frame.error.message));
    else pending?.settle({ result: frame.result, text: frame.text ?? "" });
  }

  onPush<Topic extends keyof Pushes>(topic: Topic, listener: (data: Pushes[Topic]) => void): void {
    this.#pushListeners.set(topic, [...(this.#pushListeners.get(topic) ?? []), listener]);
  }

  async request<Name extends CommandName>(
    command: Name,
    input: InputOf<Name>,
    options?: RequestOptions<ItemOf<Commands[Name]>>,
  ): Promise<OutputOf<Commands[Name]>> {
    return (await this.call(command, input, options)).result as OutputOf<Commands[Name]>;
  }

  /** For doors, which know commands only from the manifest. Aborting rejects with the signal's reason. */
  call(command: string, input: unknown, options: RequestOptions = {}): Promise<Reply> {
    const { signal, text, asBoss } = options;
    const id = `${this.#prefix}.${this.#count++}`;
    const frame: RequestFrame = { id, command, input, ...(text && { text }), ...(asBoss && { asBoss }) };
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const bytes = encode(frame);
      // The server would close the connection, and the request would be sent again on each new one.
      checkPlainPack(bytes);
      const cancel = (): void => {
        this.#send?.(encode({ cancel: id }));
        settle(signal?.reason instanceof Error ? signal.reason : new Error("cancelled"));
      };
      const settle = (outcome: Reply | Error): void => {
        this.#pending.delete(id);
        signal?.removeEventListener("abort", cancel);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      signal?.addEventListener("abort", cancel);
      this.#pending.set(id, { frame, options, settle });
      this.#send?.(bytes);
    });
  }
}
