import * as z from "zod";
import { envelopeBytes, envelopeField } from "../link/crypto/envelope.ts";
import { publicKeysSchema } from "../link/crypto/identity.ts";
import { bytesOf, bytesUpTo, countField, idField } from "../link/crypto/packing.ts";
import { hash } from "../link/crypto/primitives.ts";
import { entryField } from "../link/crypto/roster.ts";

export const relayPath = "/link/1";
export const pingMs = 30_000;

/** A batch is cut once it is over `bytes`, so a frame holds at most that and one more envelope. */
export const batchLimit = { count: 200, bytes: 512 * 1024 };
export const frameBytes = 2 * envelopeBytes;

/** A team lives in one store, so a relay gains nothing by passing on another's challenge. */
export const helloDigest = (challenge: Buffer, team: string): Buffer => hash("hello", [challenge, team]);

const frame = <const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<Shape & { type: z.ZodLiteral<Type> }> => z.object({ ...shape, type: z.literal(type) });

const batchOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> => z.array(item).max(batchLimit.count);
const knockShape = { slot: idField, sealed: bytesUpTo(1024) };
const refusalSchema = z.object({ code: z.string().max(40), message: z.string().max(300) });

export const helloSchema = frame("hello", {
  team: idField,
  keys: publicKeysSchema,
  signature: bytesOf(64),
  /** How many roster entries the device has. */
  known: countField,
  found: z.object({ token: z.string().max(200), entry: entryField }).nullable(),
  knock: z.object(knockShape).nullable(),
});
export type Hello = z.output<typeof helloSchema>;

const requestSchema = z.discriminatedUnion("type", [
  frame("append", { entry: entryField }),
  /** For one addressee. Over the quota, none is stored. */
  frame("put", { envelopes: batchOf(envelopeField).min(1) }),
  frame("invite", { slot: idField }),
  frame("uninvite", { slot: idField }),
]);
export type Request = z.output<typeof requestSchema>;

export const deviceFrameSchema = z.discriminatedUnion("type", [
  frame("request", { id: countField, request: requestSchema }),
  frame("live", { envelope: envelopeField }),
  /** The device has committed this mail. */
  frame("take", { cursors: batchOf(countField) }),
]);
export type DeviceFrame = z.output<typeof deviceFrameSchema>;

export const relayFrameSchema = z.discriminatedUnion("type", [
  /** Addresses that name the same `store` lead to the same teams. */
  frame("challenge", { challenge: bytesOf(32), store: idField }),
  /** The knock is with the inviter. */
  frame("waiting", {}),
  frame("roster", { from: countField, entries: z.array(entryField) }),
  frame("welcome", { head: bytesOf(32) }),
  /** The last frame of a connection. */
  frame("refused", { refusal: refusalSchema }),
  frame("answer", { id: countField, refusal: refusalSchema.nullable() }),
  frame("knock", knockShape),
  frame("mail", { mail: batchOf(z.object({ cursor: countField, envelope: envelopeField })) }),
  frame("live", { envelope: envelopeField }),
  frame("gone", { device: idField }),
]);
export type RelayFrame = z.output<typeof relayFrameSchema>;

export const bytesIn = (items: readonly { envelope: Buffer }[]): number =>
  items.reduce((sum, { envelope }) => sum + envelope.length, 0);

/** The first items that fit one frame. */
export function firstBatch<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): Item[] {
  const batch: Item[] = [];
  let bytes = 0;
  for (const item of items) {
    bytes += sizeOf(item);
    if (batch.push(item) === batchLimit.count || bytes > batchLimit.bytes) break;
  }
  return batch;
}
