import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type * as z from "zod";

const newline = 10;

/** Visits the whole lines that a file has gained since `offset`, and returns the offset behind them. */
export async function readNewLines(
  path: string,
  offset: number,
  visit: (line: Buffer, offset: number) => void,
): Promise<number> {
  const file = await stat(path).catch(() => null);
  if (!file?.isFile()) return offset;
  // A file that has shrunk was rewritten, and what it still holds was read before.
  if (file.size <= offset) return file.size;
  let [reached, begun] = [offset, [] as Buffer[]];
  for await (let chunk of createReadStream(path, { start: offset, end: file.size - 1 }) as AsyncIterable<Buffer>) {
    for (let cut = chunk.indexOf(newline); cut >= 0; cut = chunk.indexOf(newline)) {
      const line = Buffer.concat([...begun, chunk.subarray(0, cut)]);
      visit(line, reached);
      reached += line.length + 1;
      begun = [];
      chunk = chunk.subarray(cut + 1);
    }
    begun.push(chunk);
  }
  return reached;
}

/** Undefined for another kind of entry, or a line that a death cut short. */
export function entryIn<Entry>(line: Buffer | string, shape: z.ZodType<Entry>): Entry | undefined {
  try {
    return shape.safeParse(JSON.parse(line.toString())).data;
  } catch {
    return undefined;
  }
}
