import { WebSocket } from "ws";
import { oneLine } from "../../machines/one-line.ts";
import { Refusal } from "../../machines/refusal.ts";
import {
  type DeviceFrame,
  frameBytes,
  type Hello,
  pingMs,
  type RelayFrame,
  type Request,
  relayFrameSchema,
  relayPath,
} from "../relay/frames.ts";
import { pack, unpack } from "./crypto/packing.ts";

const answerMs = 15_000;
const slowestRetryMs = 30_000;
/** A connection that lasted this long was a good one, so the next attempt comes at once. */
const steadyMs = 2000;

export interface LineOwner {
  hello(challenge: Buffer): Hello;
  hear(frame: RelayFrame): void;
  /** A connection has ended, or could not be made. */
  lost(why: Refusal): void;
}

/** Whatever a relay says is a stranger's text. */
const refusalFrom = ({ code, message }: { code: string; message: string }): Refusal =>
  new Refusal(`relay-${oneLine(code)}`, `the relay says: ${JSON.stringify(oneLine(message, 200))}`);

/** One team's connection to its relay. It comes back by itself. */
export class RelayLine {
  readonly #origin: string;
  readonly #owner: LineOwner;
  readonly #pending = new Map<number, (refusal: Refusal | null) => void>();
  #socket: WebSocket | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  #count = 0;
  #isClosed = false;

  constructor(origin: string, owner: LineOwner) {
    this.#origin = origin;
    this.#owner = owner;
    this.#connect();
  }

  /** Is dropped if there is no connection. */
  send(frame: DeviceFrame | Hello): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(pack(frame));
  }

  request(request: Request): Promise<void> {
    if (this.#socket?.readyState !== WebSocket.OPEN) return Promise.reject(this.#away("no connection"));
    const id = this.#count++;
    return new Promise((resolve, reject) => {
      // A large batch on a slow line may take long, so only the others have a deadline of their own.
      const silence = request.type === "put" ? undefined : setTimeout(() => this.reconnect(), answerMs);
      this.#pending.set(id, (refusal) => {
        clearTimeout(silence);
        this.#pending.delete(id);
        if (refusal) reject(refusal);
        else resolve();
      });
      this.send({ type: "request", id, request });
    });
  }

  reconnect(): void {
    this.#socket?.terminate();
  }

  /** Cuts a pause short, for one who waits on the line. */
  hurry(): void {
    if (!this.#socket && !this.#isClosed) this.#connect();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#retry);
    this.#socket?.close();
  }

  #connect(): void {
    clearTimeout(this.#retry);
    const address = this.#origin.replace(/^http/, "ws") + relayPath;
    const socket = new WebSocket(address, {
      maxPayload: frameBytes,
      perMessageDeflate: false,
      handshakeTimeout: 10_000,
    });
    const started = performance.now();
    let why: Refusal | undefined;
    const silence = setTimeout(() => socket.terminate(), 2.5 * pingMs);
    this.#socket = socket;
    socket.on("ping", () => silence.refresh());
    socket.on("message", (bytes: Buffer) => {
      if (this.#isClosed || why) return;
      silence.refresh();
      try {
        this.#hear(unpack(relayFrameSchema, bytes));
      } catch (error) {
        why = error instanceof Refusal ? error : this.#away("its answer could not be taken");
        socket.terminate();
      }
    });
    socket.on("error", (error: NodeJS.ErrnoException) => {
      why ??= this.#away(oneLine(error.message || String(error.code)));
    });
    socket.on("close", () => {
      clearTimeout(silence);
      this.#socket = undefined;
      why ??= this.#away("the connection was lost");
      for (const settle of this.#pending.values()) settle(why);
      if (this.#isClosed) return;
      this.#failures = performance.now() - started > steadyMs ? 0 : this.#failures + 1;
      const pause = Math.min(50 * 2 ** this.#failures, slowestRetryMs) * (0.5 + Math.random() / 2);
      this.#retry = setTimeout(() => this.#connect(), pause);
      this.#owner.lost(why);
    });
  }

  #hear(frame: RelayFrame): void {
    if (frame.type === "refused") throw refusalFrom(frame.refusal);
    if (frame.type === "challenge") this.send(this.#owner.hello(frame.challenge));
    else if (frame.type === "answer") this.#pending.get(frame.id)?.(frame.refusal && refusalFrom(frame.refusal));
    else this.#owner.hear(frame);
  }

  #away(cause: string): Refusal {
    return new Refusal("no-relay", `the relay ${this.#origin} cannot be reached (${cause})`);
  }
}
