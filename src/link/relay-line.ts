import type { Socket } from "node:net";
import { WebSocket } from "ws";
import { pauseMs } from "../../machines/back-off.ts";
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
import { sendTogether } from "../relay/send-together.ts";
import { pack, unpack } from "./crypto/packing.ts";
import { originsIn } from "./relay-origin.ts";

const answerMs = 15_000;
/** What a slow line carries, for the time that large mail is given. */
export const bytesPerMs = 10;
/** The first tries come often enough to be back soon after a cluster has elected a leader. */
const retries = { eager: 20, eagerMs: 2000, slowestMs: 30_000 };
/** A connection that lasted this long was a good one, so the next attempt comes at once. */
const steadyMs = 2000;

export interface LineOwner {
  hello(challenge: Buffer): Hello;
  hear(frame: RelayFrame): void;
  /** A connection has ended, or none could be made at any address. */
  lost(why: Refusal): void;
}

/** Whatever a relay says is a stranger's text. */
const refusalFrom = ({ code, message }: { code: string; message: string }): Refusal =>
  new Refusal(`relay-${oneLine(code)}`, `the relay says: ${JSON.stringify(oneLine(message, 200))}`);

export const dialRelay = (origin: string, handshakeTimeout: number): WebSocket =>
  new WebSocket(origin.replace(/^http/, "ws") + relayPath, {
    maxPayload: frameBytes,
    perMessageDeflate: false,
    handshakeTimeout,
  });

/** One team's connection to its relay. It comes back by itself, at the next of the team's addresses. */
export class RelayLine {
  /** The id of the store behind the latest connection. */
  store: string | undefined;
  readonly #owner: LineOwner;
  readonly #pending = new Map<number, (refusal: Refusal | null) => void>();
  #origins: string[];
  /** Where it is connected, or tries next. */
  #origin: string;
  /** Why each address has failed since the owner last heard of the line. */
  #setbacks: Refusal[] = [];
  #socket: WebSocket | undefined;
  #wire: Socket | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  #count = 0;
  #bytesAsked = 0;
  #isClosed = false;

  constructor(relays: string, owner: LineOwner) {
    this.#origins = originsIn(relays);
    this.#origin = this.#origins[0] as string;
    this.#owner = owner;
    this.#connect();
  }

  get origin(): string {
    return this.#origin;
  }

  /** Keeps its connection if that address is still among them. */
  moveTo(relays: string): void {
    this.#origins = originsIn(relays);
    this.#setbacks = [];
    this.#failures = 0;
    if (!this.#socket) this.#origin = this.#origins[0] as string;
    // Closing, unlike terminating, lets what was sent on it arrive.
    else if (!this.#origins.includes(this.#origin)) this.#socket.close();
    this.hurry();
  }

  /** Is dropped if there is no connection. */
  send(frame: DeviceFrame | Hello): void {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    if (this.#wire) sendTogether(this.#wire);
    this.#socket.send(pack(frame));
  }

  request(request: Request): Promise<void> {
    if (this.#socket?.readyState !== WebSocket.OPEN) return Promise.reject(this.#away("no connection"));
    const id = this.#count++;
    const bytes = request.type === "put" ? request.envelopes.reduce((sum, { length }) => sum + length, 0) : 0;
    this.#bytesAsked += bytes;
    return new Promise((resolve, reject) => {
      let read = this.#wire?.bytesRead;
      const silence = setTimeout(
        () => {
          // The answer to a put may be behind a long download.
          if (bytes === 0 || read === this.#wire?.bytesRead) return this.reconnect();
          read = this.#wire?.bytesRead;
          silence.refresh();
        },
        answerMs + Math.floor(this.#bytesAsked / bytesPerMs / 1000) * 1000,
      );
      this.#pending.set(id, (refusal) => {
        clearTimeout(silence);
        this.#bytesAsked -= bytes;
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
    const socket = dialRelay(this.#origin, this.#origins.length > 1 ? 4000 : 10_000);
    let why: Refusal | undefined;
    /** When the relay let it in, or let it wait for the inviter. */
    let entered: number | undefined;
    const silence = setTimeout(() => socket.terminate(), 2.5 * pingMs);
    this.#socket = socket;
    socket.on("upgrade", (response) => {
      this.#wire = response.socket;
    });
    socket.on("ping", () => silence.refresh());
    socket.on("message", (bytes: Buffer) => {
      if (this.#isClosed || why) return;
      silence.refresh();
      try {
        const frame = unpack(relayFrameSchema, bytes);
        if (frame.type === "welcome" || frame.type === "waiting") entered ??= performance.now();
        this.#hear(frame);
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
      if (!this.#isClosed) this.#failOver(why, entered);
    });
  }

  #failOver(why: Refusal, entered: number | undefined): void {
    const origins = this.#origins;
    this.#origin = origins[(origins.indexOf(this.#origin) + 1) % origins.length] as string;
    const isVerdict = why.code !== "no-relay" && why.code !== "relay-failed";
    const isOver = entered !== undefined || isVerdict;
    if (!isOver && this.#setbacks.push(why) < origins.length) {
      this.#connect();
      return;
    }
    const causes = this.#setbacks.splice(0).map(({ message }) => message);
    this.#failures = entered !== undefined && performance.now() - entered > steadyMs ? 0 : this.#failures + 1;
    const longest = this.#failures < retries.eager ? retries.eagerMs : retries.slowestMs;
    const pause = pauseMs({ firstMs: 50, longestMs: longest }, this.#failures) * (0.5 + Math.random() / 2);
    this.#retry = setTimeout(() => this.#connect(), pause);
    this.#owner.lost(isOver ? why : new Refusal(why.code, causes.join("; ")));
  }

  #hear(frame: RelayFrame): void {
    if (frame.type === "refused") throw refusalFrom(frame.refusal);
    if (frame.type === "challenge") {
      this.store = frame.store;
      this.send(this.#owner.hello(frame.challenge));
    } else if (frame.type === "answer") this.#pending.get(frame.id)?.(frame.refusal && refusalFrom(frame.refusal));
    else this.#owner.hear(frame);
  }

  #away(cause: string): Refusal {
    return new Refusal("no-relay", `the relay ${this.#origin} cannot be reached (${cause})`);
  }
}
