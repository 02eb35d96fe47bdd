import { assign, emit, setup } from "xstate";
import type { Chart, JobFailed, RuntimeEffect } from "../chart.ts";
import { described } from "../describe.ts";
import { refuse } from "../refusal.ts";
import type { Worktree } from "../subagent/types.ts";

export interface WorktreeInput {
  worktree: Worktree;
  owner: string;
  name: string;
  workspace: string;
}

export interface WorktreeContext extends WorktreeInput {
  /** Until it is judged unasked. Null where that is turned off. */
  restMs: number | null;
  reasons: string[];
}

export type WorktreeEvent =
  | JobFailed
  | { type: "ownerEnded" | "switched"; restMs: number | null }
  | { type: "judged"; reasons: string[] }
  | { type: "ownerResumed" | "due" | "reap" | "pin" | "unpin" };

export type WorktreeEffect = RuntimeEffect | { type: "worktree.reap" } | { type: "ports.release" };

const longestRestMs = 24 * 3_600_000;

export const worktreeId = (owner: string): string => `worktree-${owner}`;

const worktreeMachine = setup({
  types: {} as { context: WorktreeContext; events: WorktreeEvent; emitted: WorktreeEffect; input: WorktreeInput },
  guards: { nothingWasInTheWay: ({ event }) => event.type === "judged" && event.reasons.length === 0 },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    judgeAndRemove: emit({ type: "worktree.reap" }),
    releasePorts: emit({ type: "ports.release" }),
    noteRest: assign(({ event }) => (event.type === "ownerEnded" ? { restMs: event.restMs, reasons: [] } : {})),
    noteSwitch: assign(({ event }) => (event.type === "switched" ? { restMs: event.restMs } : {})),
    noteReasons: assign(({ context: { restMs }, event }) => ({
      reasons: event.type === "judged" ? event.reasons : event.type === "job.failed" ? [event.reason] : [],
      restMs: restMs === null ? null : Math.min(Math.max(restMs * 2, 60_000), longestRestMs),
    })),
    armTimer: emit(({ context: { restMs } }) =>
      restMs === null
        ? { type: "timer.clear" as const, name: "rest" }
        : { type: "timer.set" as const, name: "rest", ms: restMs, event: { type: "due" } },
    ),
    clearTimer: emit({ type: "timer.clear", name: "rest" }),
  },
}).createMachine({
  id: "worktree",
  context: ({ input }) => ({ ...input, restMs: null, reasons: [] }),
  initial: "standing",
  states: {
    standing: {
      type: "parallel",
      states: {
        use: {
          initial: "inUse",
          exit: "clearTimer",
          on: {
            ownerResumed: { target: ".inUse", actions: "clearTimer" },
            switched: { actions: ["noteSwitch", "armTimer"] },
          },
          states: {
            inUse: { on: { ownerEnded: { target: "resting", actions: "noteRest" } } },
            resting: {
              description: "Its subagent has ended.",
              entry: "armTimer",
              on: { due: "judging", reap: "judging" },
            },
            judging: {
              description: "It is removed if the evidence says that nothing is lost.",
              entry: ["clearTimer", "judgeAndRemove"],
              on: {
                judged: [
                  { guard: "nothingWasInTheWay", target: "#worktree.reaped" },
                  { target: "kept", actions: "noteReasons" },
                ],
                "job.failed": { target: "kept", actions: "noteReasons" },
              },
            },
            kept: { entry: "armTimer", on: { due: "judging", reap: "judging" } },
          },
        },
        pin: {
          initial: "unpinned",
          states: { unpinned: { on: { pin: "pinned" } }, pinned: { on: { unpin: "unpinned" } } },
        },
      },
    },
    reaped: {
      description: "Its folder is gone, and its branch stays. Resuming the subagent makes it again.",
      tags: "ended",
      entry: "releasePorts",
      on: { ownerResumed: "standing", pin: { actions: refuse("already-reaped") } },
    },
  },
});

export const worktreeChart: Chart<WorktreeContext, WorktreeEvent, WorktreeEffect, WorktreeInput> = {
  name: "worktree",
  machine: worktreeMachine,
  bossEvents: { reap: "Judge it now", pin: "Keep it, whatever the evidence", unpin: "Let it be judged again" },
  explain: (_, { context }) => `the worktree of ${context.name} is already reaped. subagent_resume makes it again.`,
  describe: ({ context: { worktree, owner, name, workspace, reasons }, active }) =>
    described({
      name: `worktree of ${name}`,
      task: active.has("standing.use.kept") ? reasons.join("; ") : worktree.branch,
      parent: owner,
      workspace,
    }),
};
