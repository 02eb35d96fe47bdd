import { pack } from "msgpackr/pack";
import { unpack } from "msgpackr/unpack";
import { checkPlainPack } from "./plain-pack.ts";

export interface RequestFrame {
  /** Unique to the caller. A request that is sent again keeps it, and takes effect once. */
  id: string;
  command: string;
  input: unknown;
  /** Wants the answer in words as well, or `only` in words. */
  text?: boolean | "only";
  /** A `/boss` line that the human typed. */
  asBoss?: boolean;
}

export type ClientFrame = RequestFrame | { cancel: string };

export type ServerFrame =
  | { id: string; result: unknown; text?: string }
  | { id: string; item: unknown; text?: string }
  | { id: string; error: { code: string; message: string } }
  | { push: string; data: unknown };

export const encode = (frame: ClientFrame | ServerFrame): Uint8Array => pack(frame);

/** What a client sent. */
export function decode(bytes: Uint8Array): unknown {
  checkPlainPack(bytes);
  return unpack(bytes);
}

/** An answer may list the whole net, so it has no limits. */
export const decodeAnswer = (bytes: Uint8Array): ServerFrame => unpack(bytes);
