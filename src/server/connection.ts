import type { WebSocket } from "ws";
import * as z from "zod";
import type { AgentLink } from "../../actors/presence/ports.ts";
import type { Log } from "../../actors/runtime/ports.ts";
import type { Pushes } from "../../machines/agent.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import type { Welcome } from "../protocol/commands/agent.ts";
import { decode, encode, type RequestFrame, type ServerFrame } from "../protocol/frames.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Caller } from "./handler.ts";

/** Who is at the other end. The caller is made out afresh for each request, since positions change. */
export interface Peer {
  caller(asBoss: boolean): Caller;
  /** Attaches an agent's connection. Call it right before the welcome is sent. */
  welcome?(link: AgentLink): Welcome;
  closed?(link: AgentLink): void;
}

export interface ConnectionServices {
  dispatcher: Dispatcher;
  log: Log;
}

const clientFrame = z.union([
  z.object({
    id: z.string().max(64),
    command: z.string(),
    input: z.unknown(),
    text: z.literal([true, false, "only"]).optional(),
    asBoss: z.boolean().optional(),
  }),
  z.object({ cancel: z.string() }),
]);

/** A peer that reads nothing is cut off here, so that it costs the server no more. It can connect again. */
const unsentBytes = 32 * 1024 * 1024;

/** One WebSocket: frames in, replies and pushes out. */
export class Connection implements AgentLink {
  readonly #socket: WebSocket;
  readonly #services: ConnectionServices;
  readonly #identify: ((hello: unknown) => Promise<Peer>) | undefined;
  /** The requests that can still be cancelled. */
  readonly #running = new Map<string, AbortController>();
  #peer: Peer | undefined;
  /** Requests that came right behind the hello wait for it, in order. */
  #greeting: Promise<void> | undefined;
  #open = true;

  constructor(socket: WebSocket, services: ConnectionServices, peer: Peer | ((hello: unknown) => Promise<Peer>)) {
    this.#socket = socket;
    this.#services = services;
    if (typeof peer === "function") this.#identify = peer;
    else this.#peer = peer;
    socket.on("message", (bytes: Buffer) => this.#received(bytes));
    // ws closes the socket itself after an error, with the code that names it.
    socket.on("error", () => {});
    socket.on("close", () => {
      this.#open = false;
      for (const request of this.#running.values()) request.abort();
      this.#peer?.closed?.(this);
    });
  }

  push<Topic extends keyof Pushes>(topic: Topic, data: Pushes[Topic]): void {
    this.#send({ push: topic, data });
  }

  close(): void {
    this.#socket.terminate();
  }

  #send(frame: ServerFrame): void {
    if (this.#socket.bufferedAmount > unsentBytes) this.close();
    else this.#socket.send(encode(frame));
  }

  #received(bytes: Buffer): void {
    let frame: z.output<typeof clientFrame>;
    try {
      frame = clientFrame.parse(decode(bytes));
    } catch {
      this.#socket.close(1007, "not a Straw Boss frame");
      return;
    }
    if ("cancel" in frame) this.#running.get(frame.cancel)?.abort();
    else if (frame.command === "hello" && !this.#peer && !this.#greeting) {
      const { id } = frame;
      this.#greeting = this.#greet(frame);
      this.#greeting.catch((error: unknown) => this.#fail(id, "hello", error));
    } else void this.#answer(frame);
  }

  async #greet({ id, input }: RequestFrame): Promise<void> {
    const peer = await this.#identify?.(input);
    this.#send({ id, result: peer?.welcome?.(this) ?? { agent: null } });
    this.#peer = peer;
    if (!this.#open) peer?.closed?.(this);
  }

  async #answer(request: RequestFrame): Promise<void> {
    const { id } = request;
    let cancel: AbortController | undefined;
    let isOver = false;
    // Made on demand: most requests never wait, and making one costs more than their work.
    const signal = (): AbortSignal => {
      if (isOver) return AbortSignal.abort();
      cancel ??= new AbortController();
      this.#running.set(id, cancel);
      return cancel.signal;
    };
    try {
      if (!this.#peer) {
        signal();
        await this.#greeting;
      }
      if (!this.#peer) throw new Refusal("usage", "the first request must be hello.");
      const line = { signal, send: (frame: ServerFrame) => this.#send(frame) };
      this.#send(await this.#services.dispatcher.run(request, this.#peer.caller(request.asBoss === true), line));
    } catch (error) {
      this.#fail(id, request.command, error);
    } finally {
      isOver = true;
      if (cancel) this.#running.delete(id);
    }
  }

  #fail(id: string, command: string, error: unknown): void {
    if (error instanceof Refusal) return void this.#send({ id, error: { code: error.code, message: error.message } });
    this.#services.log.error({ command, err: error }, "command failed");
    this.#send({ id, error: { code: "failed", message: `${command} failed: ${reasonOf(error)}. See: sb logs` } });
  }
}
