import type { ZodType } from "zod";
import type { Address, Contact, Post } from "../link/ports.ts";
import { type Parcel, parcels } from "./parcels.ts";

type Kind = keyof typeof parcels;

const mostUnconfirmed = 1000;

/** The durable mail between boxes and controllers. Any computer may be either, so each kind is sent and heard here. */
export class BoxMail {
  readonly #senders = new Map<string, (to: Address, body: unknown) => void>();
  readonly #receivers = new Map<string, (from: Contact, body: never) => void>();
  readonly #failureListeners = new Map<string, (body: never) => void>();
  readonly #dueRules = new Map<string, (to: Address, body: never) => boolean>();
  readonly #post: Post;

  constructor(post: Post) {
    this.#post = post;
    for (const [kind, schema] of Object.entries<ZodType>(parcels)) {
      const send = post.carry({
        name: `box-${kind}`,
        schema,
        receive: (from, body) => this.#receivers.get(kind)?.(from, body as never),
        isStillDue: (to, body) => this.#dueRules.get(kind)?.(to, body as never) ?? false,
        failed: (body) => this.#failureListeners.get(kind)?.(body as never),
      });
      this.#senders.set(kind, send);
    }
  }

  /** With the open transaction. */
  send<Sent extends Kind>(kind: Sent, { team, device }: Address, body: Parcel<Sent>): void {
    this.#senders.get(kind)?.({ team, device }, body);
  }

  /** A device that confirms nothing must not fill this one's disk with answers. */
  isFlooding(device: Address): boolean {
    return this.#post.backlog(device) >= mostUnconfirmed;
  }

  /** `receive` runs inside a transaction. */
  on<Heard extends Kind>(kind: Heard, receive: (from: Contact, body: Parcel<Heard>) => void): void {
    this.#receivers.set(kind, receive);
  }

  /** What fits is sent anew each time that it expires, however long its addressee is away. */
  keepSending<Sent extends Kind>(kind: Sent, isStillDue: (to: Address, body: Parcel<Sent>) => boolean): void {
    this.#dueRules.set(kind, isStillDue);
  }

  /** Hears, inside a transaction, of what this computer sent in vain. */
  onFailure<Sent extends Kind>(kind: Sent, listener: (body: Parcel<Sent>) => void): void {
    this.#failureListeners.set(kind, listener);
  }
}
