import { Packr } from "msgpackr";
import * as z from "zod";
import { checkPlainPack } from "../../protocol/plain-pack.ts";

const packr = new Packr({ useRecords: false, structuredClone: false, mapsAsObjects: true });

const largeBytes = 32 * 1024;

/**
 * msgpackr hands out slices of a buffer of up to megabytes, and only a full collection frees a used-up one. So a large
 * result is copied out, to be freed young, and its room is used again.
 */
export function pack(value: unknown): Buffer {
  const bytes = packr.pack(value);
  if (bytes.length < largeBytes) return bytes;
  packr.position -= bytes.length;
  return Buffer.from(bytes);
}

/** Throws unless the bytes hold a value of this shape. */
export function unpack<Schema extends z.ZodType>(schema: Schema, bytes: Buffer, mostValues?: number): z.output<Schema> {
  checkPlainPack(bytes, mostValues);
  return schema.parse(packr.unpack(bytes));
}

export const bytesUpTo = (most: number): z.ZodType<Buffer> =>
  z.custom<Buffer>((value) => Buffer.isBuffer(value) && value.length <= most);

export const bytesOf = (length: number): z.ZodType<Buffer> =>
  z.custom<Buffer>((value) => Buffer.isBuffer(value) && value.length === length);

/** The first 128 bits of a hash. It names a device, a team or an invite's slot at the relay. */
export const idOf = (digest: Buffer): string => digest.toString("hex", 0, 16);
export const idField = z.string().regex(/^[0-9a-f]{32}$/);

export const countField = z.int().min(0);
