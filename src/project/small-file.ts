import type { Stats } from "node:fs";
import type * as z from "zod";
import { Refusal } from "../../machines/refusal.ts";
import { describeIssues } from "../protocol/fields.ts";
import { readJsonc } from "../protocol/read-jsonc.ts";

export const unfitFile = (path: string, kilobytes: number): Refusal =>
  new Refusal("bad-file", `${path} must be a file of at most ${kilobytes} KB.`);

/** Call before reading a file whole: a FIFO would hang the read, and a huge file fill the memory. */
export function checkSmallFile(path: string, file: Stats | null, kilobytes: number): void {
  if (!file?.isFile() || file.size > kilobytes * 1024) throw unfitFile(path, kilobytes);
}

/** A file of settings, as users save it. `source` names it in a refusal. */
export function parseSettings<Value>(schema: z.ZodType<Value>, bytes: Uint8Array, source: string): Value {
  const parsed = schema.safeParse(readJsonc(bytes, source));
  if (!parsed.success) throw new Refusal("bad-file", `${source}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}
