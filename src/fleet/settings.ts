import { availableParallelism } from "node:os";
import * as z from "zod";

const positive = (usual: number): z.ZodDefault<z.ZodNumber> => z.number().positive().default(usual);
const orOff = (usual: number): z.ZodDefault<z.ZodNullable<z.ZodNumber>> =>
  z.number().positive().nullable().default(usual);

export const fleetSettings = {
  slots: z
    .strictObject({
      max: z
        .int()
        .min(1)
        .default(() => Math.max(2, Math.floor(availableParallelism() / 2)))
        .describe("Heavy commands at once; half the cores, and at least 2"),
      heavy: z.array(z.string()).default([]).describe("Agents' commands that take a slot, besides each project's own"),
    })
    .prefault({}),
  reaper: z
    .strictObject({
      afterMinutes: orOff(60).describe("From a subagent's end until its worktree is judged; null leaves it to sb reap"),
      paneMinutes: positive(10).describe("From a subagent's end until its pane closes, if its result is not delivered"),
    })
    .prefault({}),
  worktrees: z
    .strictObject({
      firstPort: z.int().min(1024).max(55_000).default(20_000).describe("Each worktree gets ten ports from here on"),
      setupMinutes: positive(20).describe("The time that a worktree's checkout may take, and its set-up command"),
    })
    .prefault({}),
  budget: z
    .strictObject({
      dailyUsd: orOff(50).describe("The daily ceiling for the agents that the net starts; null for none"),
      dailyUnpricedTokens: orOff(20_000_000).describe("The same, for models without a price"),
      warnAt: z.number().positive().max(1).default(0.8).describe("The share of a budget at which it warns"),
    })
    .prefault({}),
  breakers: z
    .strictObject({
      exchanges: orOff(20).describe("Messages to and fro between two agents within the window; null for no breaker"),
      spawns: orOff(200).describe("Subagents that one agent starts or resumes within the window; null for no breaker"),
      respawns: orOff(40).describe("The same, for those that follow a failure, and for mains that a tower opens"),
      windowMinutes: positive(10).describe("The breakers' window"),
    })
    .prefault({}),
  usageLimits: z
    .strictObject({
      firstWaitSeconds: positive(30).describe("The wait where the provider names none; it doubles, up to 30 minutes"),
      staggerSeconds: positive(5).describe("The least time between two agents' retries at one provider"),
    })
    .prefault({}),
  stalls: z
    .strictObject({
      quietMinutes: positive(10).describe("Without progress: silent, or burning CPU"),
      toolMinutes: positive(20).describe("In one tool call"),
      backoffMinutes: positive(10).describe("From telling the tower until telling the boss; it doubles with each wait"),
    })
    .prefault({}),
  keepAwake: z.boolean().default(true).describe("Keep the computer from idle sleep while agents work in auto mode"),
};
