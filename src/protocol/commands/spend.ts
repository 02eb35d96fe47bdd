import * as z from "zod";
import type { BudgetView } from "../../../machines/spend/budget.ts";
import { type CostReport, costGroupings } from "../../../machines/spend/ledger.ts";
import { anyone, type CommandTable, returns } from "../command.ts";
import { noInput, whoField } from "../fields.ts";

const scope = {
  scope: z
    .enum(["launched", "net", "workspace", "tab", "agent"])
    .describe("launched is the agents that the net itself starts; net is all"),
  who: z.string().trim().min(1).max(4096).optional().describe("The agent; one in the tab; the workspace's folder"),
};

const pausing = { input: noInput, callers: ["boss"], output: returns<{ paused: boolean }>() } as const;

export const spendCommands = {
  cost: {
    help: "Show tokens and cost",
    input: z.strictObject({
      by: z.enum(costGroupings).default("agent").describe("What a row is"),
      since: z
        .union([z.string(), z.number()])
        .default("30d")
        .describe("today, all, a date, or a span such as 90m, 8h or 7d"),
      agent: whoField.optional().describe("Only this agent and its subagents"),
    }),
    callers: anyone,
    output: returns<CostReport>(),
    repeatable: true,
    cli: { words: "cost" },
  },
  budget: {
    help: "Show each budget, and how much of it is spent",
    input: noInput,
    callers: anyone,
    output: returns<BudgetView[]>(),
    repeatable: true,
    cli: { words: "budget" },
  },
  "budget.set": {
    help: "Set a budget. It warns, then pauses its agents at a turn's boundary and asks you",
    input: z
      .strictObject({
        ...scope,
        usd: z.number().positive().optional().describe("Dollars"),
        tokens: z.int().positive().optional().describe("Tokens, of all models"),
        total: z.boolean().optional().describe("For all time, and not for each day"),
      })
      .refine(({ usd, tokens }) => usd ?? tokens, "give --usd, --tokens or both"),
    callers: ["boss"],
    output: returns<BudgetView>(),
    cli: { words: "budget set", positional: ["scope", "who"] },
  },
  "budget.remove": {
    help: "Remove a budget that was set. For launched, the ceiling of config.json holds again",
    input: z.strictObject(scope),
    callers: ["boss"],
    output: returns<null>(),
    cli: { words: "budget remove", positional: ["scope", "who"] },
  },
  pause: {
    ...pausing,
    help: "Halt the whole net: no model request, tool call or check starts until sb resume",
    cli: { words: "pause" },
  },
  resume: { ...pausing, help: "Continue after sb pause", cli: { words: "resume" } },
  "agent.turn": {
    help: "State that the calling agent's turn has ended. Any hold that its spend causes is pushed before the answer",
    input: z.object({
      answered: z.boolean(),
      /** Its run would end here, on a rate or usage limit. */
      limit: z.object({ provider: z.string().max(200), retryAfterMs: z.number().min(0).nullable() }).optional(),
    }),
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
  },
  "oneShot.report": {
    help: "Book what a one-shot run has spent to the agent in whose shell it runs. Answers why that agent is held, if it is",
    input: z.object({
      program: z.enum(["pi", "claude"]),
      transcript: z.string().max(4096).nullable(),
      /** For a conversation that it has resumed. What is older was spent by somebody else. */
      since: z.number().optional(),
      /** Its file was not there when it began. A deleted one may have had the same name. */
      isNew: z.boolean().optional(),
      /** For a pi without a session file: the entries that hold usage, after `skipped` that were taken earlier. */
      unsaved: z.object({ run: z.uuid(), skipped: z.int().min(0), lines: z.array(z.string()) }).optional(),
    }),
    callers: anyone,
    output: returns<{ held: string | null }>(),
    repeatable: true,
  },
  "oneShot.wait": {
    help: "Wait until the agent in whose shell a one-shot run runs is no longer held",
    input: noInput,
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
    waits: true,
  },
  "agent.pulse": {
    help: "Answer a probe: how long the calling agent has been without progress",
    input: z.object({
      quietMs: z.number(),
      tool: z.object({ name: z.string().max(200), ms: z.number() }).nullable(),
    }),
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
