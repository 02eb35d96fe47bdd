import * as z from "zod";
import type { Cursor } from "../../actors/spend/spend.ts";
import type { Charge } from "../../machines/spend/ledger.ts";
import { entryIn, readNewLines } from "./new-lines.ts";

export const amount = z.number().min(0).catch(0);
export const moment = z.string().transform(Date.parse).pipe(z.number());
const paid = z.object({
  provider: z.string().optional(),
  model: z.string().optional(),
  usage: z
    .object({ input: amount, output: amount, cacheRead: amount, cacheWrite: amount, cost: z.object({ total: amount }) })
    .optional(),
});
const entry = paid.extend({
  type: z.string(),
  timestamp: moment,
  parentSession: z.string().optional(),
  message: paid.optional(),
});

/** Those that pi's own totals count. A message is an assistant's, or a tool's result. */
const paidTypes = new Set(["message", "usage", "compaction", "branch_summary"]);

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

export function chargeIn(line: string): Charge | undefined {
  const found = entryIn(line, entry);
  return found && chargeOf(found);
}

/** The usage in the whole lines that one of pi's session files has gained. */
export async function readCharges(path: string, from: Cursor): Promise<{ charges: Charge[]; cursor: Cursor }> {
  const charges: Charge[] = [];
  let { forkedAt } = from;
  const offset = await readNewLines(path, from.offset, (line, start) => {
    const found = start === 0 || line.includes('"usage"') ? entryIn(line, entry) : undefined;
    if (found?.type === "session" && found.parentSession) forkedAt = found.timestamp;
    const charge = found && chargeOf(found);
    if (charge && charge.at >= forkedAt) charges.push(charge);
  });
  return { charges, cursor: { ...from, offset, forkedAt } };
}
