import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import type { ClaudeCursor, Cursor } from "../../actors/spend/spend.ts";
import { type Amounts, beyond, nothing, sum } from "../../machines/spend/amounts.ts";
import type { Charge } from "../../machines/spend/ledger.ts";
import { claudeCost, type Tokens } from "./claude-prices.ts";
import { entryIn, readNewLines } from "./new-lines.ts";
import { amount, moment } from "./read-charges.ts";

const answer = z.object({
  type: z.literal("assistant"),
  timestamp: moment,
  message: z.object({
    id: z.string(),
    model: z.string(),
    usage: z.object({
      input_tokens: amount,
      output_tokens: amount,
      cache_read_input_tokens: amount,
      cache_creation_input_tokens: amount,
      cache_creation: z.object({ ephemeral_1h_input_tokens: amount }).nullish(),
    }),
  }),
});

/** Claude Code's own count, which it writes when it leaves a conversation. */
const ownTotal = z.object({
  type: z.literal("cost-state"),
  sessionId: z.string(),
  totalCostUSD: amount,
  modelUsage: z.record(
    z.string(),
    z.object({
      inputTokens: amount,
      outputTokens: amount,
      cacheReadInputTokens: amount,
      cacheCreationInputTokens: amount,
    }),
  ),
});

const counted = (parts: Tokens): Amounts => ({
  ...nothing,
  ...parts,
  tokens: parts.input + parts.output + parts.cacheRead + parts.cacheWrite,
});

function amountsOf({ model, usage }: z.output<typeof answer>["message"]): Amounts {
  const used = counted({
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
  });
  const cost = claudeCost(model, used, usage.cache_creation?.ephemeral_1h_input_tokens ?? 0);
  return { ...used, cost, unpricedTokens: cost > 0 ? 0 : used.tokens, calls: 1 };
}

function totalOf({ modelUsage, totalCostUSD: cost }: z.output<typeof ownTotal>): Amounts {
  const models = Object.values(modelUsage).map((usage) =>
    counted({
      input: usage.inputTokens,
      output: usage.outputTokens,
      cacheRead: usage.cacheReadInputTokens,
      cacheWrite: usage.cacheCreationInputTokens,
    }),
  );
  return { ...sum(models), cost };
}

async function filesOf(transcript: string): Promise<string[]> {
  const folder = join(transcript.replace(/\.jsonl$/, ""), "subagents");
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return [transcript, ...names.flatMap((name) => (name.endsWith(".jsonl") ? join(folder, name) : []))];
}

/** The usage that a Claude Code conversation and its own subagents have gained. */
export async function readClaudeCharges(
  transcript: string,
  from: Cursor,
): Promise<{ charges: Charge[]; cursor: Cursor }> {
  const claude: ClaudeCursor = structuredClone(from.claude) ?? { files: {}, booked: nothing, at: 0 };
  const charges: Charge[] = [];
  let total = nothing;

  function book(amounts: Amounts, at: number, model: string): void {
    // Sums of the same prices differ in their last digits.
    if (amounts.tokens === 0 && amounts.cost < 1e-9) return;
    charges.push({ ...amounts, at, model: `claude-code/${model}` });
    claude.booked = sum([claude.booked, amounts]);
    claude.at = Math.max(claude.at, at);
  }

  // A hook names the file, and in an object `__proto__` would be the prototype of all.
  const files = new Map(Object.entries(claude.files));
  for (const path of await filesOf(transcript)) {
    const file = files.get(basename(path)) ?? { offset: 0, last: "", booked: nothing };
    files.set(basename(path), file);
    file.offset = await readNewLines(path, file.offset, (line) => {
      const own = line.includes('"cost-state"') ? entryIn(line, ownTotal) : undefined;
      if (own?.sessionId === basename(transcript, ".jsonl")) total = totalOf(own);
      const found = line.includes('"usage"') ? entryIn(line, answer) : undefined;
      if (!found || found.timestamp < from.forkedAt) return;
      // An answer has a line for each of its blocks, and each holds the usage up to then.
      const before = file.last === found.message.id ? file.booked : nothing;
      const gained = beyond(amountsOf(found.message), before);
      book(gained, found.timestamp, found.message.model);
      [file.last, file.booked] = [found.message.id, sum([before, gained])];
    });
  }
  // Titles, summaries, searches and surcharges are in no line. A fork's total may hold its parent's.
  if (from.forkedAt === 0) book(beyond(total, claude.booked), claude.at || Date.now(), "(other)");
  claude.files = Object.fromEntries(files);
  const offset = Object.values(claude.files).reduce((bytes, file) => bytes + file.offset, 0);
  return { charges, cursor: { ...from, offset, claude } };
}
