import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import * as z from "zod";
import type { Cursor } from "../../actors/spend/spend.ts";
import type { Charge } from "../../machines/spend/ledger.ts";

const newline = 10;
const amount = z.number().min(0).catch(0);
const paid = z.object({
  provider: z.string().optional(),
  model: z.string().optional(),
  usage: z
    .object({ input: amount, output: amount, cacheRead: amount, cacheWrite: amount, cost: z.object({ total: amount }) })
    .optional(),
});
const entry = paid.extend({
  type: z.string(),
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
  parentSession: z.string().optional(),
  message: paid.optional(),
});

/** Those that pi's own totals count. A message is an assistant's, or a tool's result. */
const paidTypes = new Set(["message", "usage", "compaction", "branch_summary"]);

function entryOf(line: Buffer): z.output<typeof entry> | undefined {
  try {
    return entry.parse(JSON.parse(line.toString()));
  } catch {
    // A line that a death cut short. pi skips it too.
    return undefined;
  }
}

function chargeOf(found: z.output<typeof entry>): Charge | undefined {
  const { usage, provider, model } = found.message ?? found;
  if (!usage || !paidTypes.has(found.type)) return undefined;
  const { cost, ...counts } = usage;
  const tokens = counts.input + counts.output + counts.cacheRead + counts.cacheWrite;
  if (tokens + cost.total === 0) return undefined;
  return {
    at: found.timestamp,
    model: model ? [provider, model].filter(Boolean).join("/") : found.message ? "(tool)" : `(${found.type})`,
    cost: cost.total,
    tokens,
    ...counts,
    unpricedTokens: cost.total > 0 ? 0 : tokens,
    calls: 1,
  };
}

/** The usage in the whole lines that one of pi's session files has gained. */
export async function readCharges(path: string, from: Cursor): Promise<{ charges: Charge[]; cursor: Cursor }> {
  const charges: Charge[] = [];
  const file = await stat(path).catch(() => null);
  if (!file?.isFile() || file.size === from.offset) return { charges, cursor: from };
  // A file that has shrunk was rewritten, and what it still holds was booked before.
  if (file.size < from.offset) return { charges, cursor: { ...from, offset: file.size } };
  const cursor = { ...from };
  let begun: Buffer[] = [];
  for await (let chunk of createReadStream(path, { start: from.offset, end: file.size - 1 }) as AsyncIterable<Buffer>) {
    for (let cut = chunk.indexOf(newline); cut >= 0; cut = chunk.indexOf(newline)) {
      const line = Buffer.concat([...begun, chunk.subarray(0, cut)]);
      const found = cursor.offset === 0 || line.includes('"usage"') ? entryOf(line) : undefined;
      if (found?.type === "session" && found.parentSession) cursor.forkedAt = found.timestamp;
      const charge = found && chargeOf(found);
      if (charge && charge.at >= cursor.forkedAt) charges.push(charge);
      cursor.offset += line.length + 1;
      begun = [];
      chunk = chunk.subarray(cut + 1);
    }
    begun.push(chunk);
  }
  return { charges, cursor };
}
