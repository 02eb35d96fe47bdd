import * as z from "zod";
import { bytesOf, bytesUpTo, countField, idField, unpack } from "./packing.ts";

/** Fits, with its wrapping, in a NATS message of the default size. */
export const envelopeBytes = 1_000_000;
export const envelopeField = bytesUpTo(envelopeBytes);

/**
 * `mail` is numbered per sender and addressee, and stored by the relay. A `receipt` confirms mail up to its
 * number, and is stored too. `live` reaches only a device that is connected, and is never stored.
 */
const lanes = ["mail", "receipt", "live"] as const;
export type Lane = (typeof lanes)[number];

const headerSchema = z.object({
  team: idField,
  epoch: countField,
  /** The sender's roster, by length and last hash. Two devices that were shown different ones find out. */
  length: countField,
  head: bytesOf(32),
  from: idField,
  to: idField,
  lane: z.enum(lanes),
  seq: countField,
});
export type Header = z.output<typeof headerSchema>;

const envelopeSchema = z.object({ bound: bytesUpTo(512), encrypted: envelopeField, signature: bytesOf(64) });
export type Envelope = z.output<typeof envelopeSchema>;

/** All that the relay can read. Nothing in it is checked yet. */
export function parseEnvelope(bytes: Buffer): Envelope & { header: Header } {
  const envelope = unpack(envelopeSchema, bytes);
  return { ...envelope, header: unpack(headerSchema, envelope.bound) };
}
