import type { ZodType } from "zod";

/** A teammate's device in one team. */
export interface Address {
  team: string;
  device: string;
}

export interface Contact extends Address {
  name: string;
  /** The team's project on this computer. */
  folder: string;
}

/** Why mail was given up. */
export type Undelivered = "expired" | "parted";

/** What one kind of mail means. Each of these runs inside a transaction. */
export interface MailKind<Body> {
  name: string;
  schema: ZodType<Body>;
  /** Puts back, as it leaves, a part that its sender stores anyway and has left out of the body. */
  complete?(body: Body): Body;
  /** Once for each, in the order of sending. */
  receive(from: Contact, body: Body): void;
  /** It is on the addressee's disk. */
  received?(body: Body): void;
  /** Whether its addressee would wait for ever without it. Then it is sent anew when it expires, and has not failed. */
  isStillDue?(to: Address, body: Body): boolean;
  failed?(body: Body, why: Undelivered, to: Address): void;
}

/** Durable, ordered, encrypted mail between devices. */
export interface Post {
  /** Returns the function that sends this kind, with the open transaction. */
  carry<Body>(kind: MailKind<Body>): (to: Address, body: Body) => void;
  /** How much mail for it has no receipt yet. */
  backlog(to: Address): number;
}

export interface Contacts {
  /** Every other member of every team. */
  all(): Contact[];
  /** Told inside the transaction, when a device has come or gone. */
  onChange(listener: (parted: Address[]) => void): void;
}

/** Whether a reading tool, at this real path, can show nothing but files that the project tracks. */
export type IsShared = (folder: string, tool: string, path: string) => Promise<boolean>;
