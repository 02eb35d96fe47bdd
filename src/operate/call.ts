import * as z from "zod";
import { oneLine } from "../../machines/one-line.ts";
import type { Refusal } from "../../machines/refusal.ts";
import { idOf, unpack } from "../link/crypto/packing.ts";
import { randomBytes } from "../link/crypto/primitives.ts";
import { Client } from "../protocol/client.ts";
import { encode, type ServerFrame } from "../protocol/frames.ts";
import type { ToBox, ToController } from "./signals.ts";
import { type Parties, sessionKeyPair, Tunnel } from "./tunnel.ts";

const answerBytes = 16 * 1024 * 1024;

const id = z.string().max(64);
const words = z.string().transform((text) => oneLine(text, 1000));
/** An answer may be a long journal. */
const mostAnswerValues = 1_000_000;
const frameSchema: z.ZodType<ServerFrame> = z.union([
  z.strictObject({ id, error: z.object({ code: words, message: words }) }),
  z.strictObject({ id, item: z.unknown() }),
  z.strictObject({ id, result: z.unknown() }),
]);

export interface CallPorts {
  carry(signal: ToBox): void;
  broke(reason: string): void;
}

/** The controller's end of one session. Requests that are made before the box accepts wait for that. */
export class Call {
  readonly client = new Client();
  readonly #parties: Parties;
  readonly #ports: CallPorts;
  readonly #own = sessionKeyPair();
  #tunnel: Tunnel | undefined;

  constructor(between: Omit<Parties, "session">, ports: CallPorts) {
    const session = idOf(randomBytes(16));
    this.#parties = { ...between, session };
    this.#ports = ports;
    ports.carry({ type: "call", session, key: this.#own.publicKey });
  }

  hear(signal: Exclude<ToController, { type: "standing" }>): void {
    const { session } = this.#parties;
    if (signal.session !== session) return;
    if (signal.type === "end") this.#ports.broke(oneLine(signal.reason, 300));
    else if (signal.type === "frame") this.#tunnel?.receive(signal);
    else if (!this.#tunnel) {
      const tunnel = new Tunnel(this.#parties, this.#own, signal.key, {
        mostBytes: answerBytes,
        carry: (frame) => this.#ports.carry({ type: "frame", session, ...frame }),
        // The client trusts its server, so it gets only what has been read as a stranger's.
        hear: (message) => this.client.received(encode(unpack(frameSchema, message, mostAnswerValues))),
        broke: () => this.#ports.broke("the session with the box was lost."),
      });
      this.#tunnel = tunnel;
      void this.client.opened((message) => tunnel.send(message));
    }
  }

  hangUp(why: Refusal): void {
    this.#tunnel?.close();
    this.#own.secretKey.fill(0);
    this.#ports.carry({ type: "hangUp", session: this.#parties.session });
    this.client.failPending(why);
  }
}
