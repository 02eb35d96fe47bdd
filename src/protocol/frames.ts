import { pack } from "msgpackr/pack";
import { unpack } from "msgpackr/unpack";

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
export const decode = (bytes: Uint8Array): unknown => unpack(bytes);
