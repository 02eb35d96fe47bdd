import { assertEvent, assign, emit, setup } from "xstate";
import { refuse } from "../refusal.ts";
import type { Outcome, SubagentContext, SubagentEffect, SubagentEvent, SubagentInput } from "./types.ts";

const startTimeoutMs = 120_000;

const interruptReasons = {
  launcher: "its launcher asked",
  quit: "its launcher quit",
  stop: "the net was stopped",
  boss: "the boss asked",
};

function reasonFor(event: SubagentEvent): string | null {
  if (event.type === "job.failed") return event.reason;
  if (event.type === "startTimedOut") return `pi did not connect within ${startTimeoutMs / 1000} s`;
  return event.type === "interrupt" ? interruptReasons[event.by ?? "boss"] : null;
}

const endAs = <const As extends Outcome>(outcome: As): { type: "noteOutcome"; params: { outcome: As } } => ({
  type: "noteOutcome",
  params: { outcome },
});

export const subagentMachine = setup({
  types: {} as { context: SubagentContext; events: SubagentEvent; emitted: SubagentEffect; input: SubagentInput },
  guards: {
    launcherHasRoom: ({ event }) => event.type === "admit" && event.facts.running < event.facts.limit,
    isThisRun: ({ context, event }) => "run" in event && event.run === context.run,
    isOwnProcess: ({ context, event }) =>
      context.process?.pid === (event.type === "died" ? event.pid : "process" in event && event.process.pid),
    showsDialog: ({ event }) => event.type === "report" && event.dialog !== null,
    // A message that crossed its last report starts another run, so that report is no result.
    hasMoreToDo: ({ event }) =>
      event.type === "report" && (event.activity === "working" || event.activity === "fresh" || event.facts.unread),
    runFailed: ({ event }) => event.type === "report" && event.activity === "failed",
    wasInterrupted: ({ event }) => event.type === "report" && event.activity === "interrupted",
    collectingFailed: ({ event }) => event.type === "job.failed" && event.job === "work.collect",
    isFirstCutOff: ({ context, event }) =>
      event.type === "collected" && event.cutOff === true && context.outcome === "died" && !context.revived,
    hasPane: ({ context }) => context.pane !== null,
    outcomeIsDone: ({ context }) => context.outcome === "done",
    outcomeIsFailed: ({ context }) => context.outcome === "failed",
    outcomeIsDied: ({ context }) => context.outcome === "died",
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    prepareWorktree: emit({ type: "worktree.prepare" }),
    continueTask: emit({ type: "task.continue" }),
    startPi: emit({ type: "pi.start" }),
    collectWork: emit({ type: "work.collect" }),
    sendResult: emit({ type: "result.send" }),
    closePane: emit(({ context }) => ({ type: "pane.close" as const, pane: context.pane })),
    forgetPane: assign({ pane: null }),
    noteRevival: assign(({ event }) => ({ revived: event.type === "collected", process: null })),
    follow: assign(({ event }) => {
      assertEvent(event, ["seated", "moved"]);
      return event.type === "seated" ? { pane: event.pane } : { workspace: event.workspace, tab: event.tab };
    }),
    armStartTimer: emit({ type: "timer.set", name: "start", ms: startTimeoutMs, event: { type: "startTimedOut" } }),
    clearStartTimer: emit({ type: "timer.clear", name: "start" }),
    beginRun: assign({ run: ({ context }) => context.run + 1, outcome: null, reason: null }),
    noteProcess: assign(({ event }) => {
      assertEvent(event, ["started", "connected"]);
      return { process: event.process };
    }),
    noteOutcome: assign(({ event }, params: { outcome: Outcome }) => ({ ...params, reason: reasonFor(event) })),
    noteWork: assign({ process: null, work: ({ event }) => (event.type === "collected" ? event.work : null) }),
  },
}).createMachine({
  id: "subagent",
  context: ({ input }) => ({
    ...input,
    run: 0,
    process: null,
    pane: null,
    revived: false,
    outcome: null,
    reason: null,
    work: null,
  }),
  initial: "queued",
  on: {
    connected: { actions: refuse("stale-process") },
    resume: { actions: refuse("not-ended") },
    seated: { actions: "follow" },
    moved: { actions: "follow" },
  },
  states: {
    queued: {
      description: "Waits until its launcher has room for another child.",
      on: {
        admit: { guard: "launcherHasRoom", target: "launched" },
        interrupt: { target: "collecting", actions: endAs("interrupted") },
      },
    },
    launched: {
      initial: "preparing",
      entry: "beginRun",
      on: {
        interrupt: { target: "collecting", actions: endAs("interrupted") },
        "job.failed": { target: "collecting", actions: endAs("failed") },
        died: { guard: "isOwnProcess", target: "collecting", actions: endAs("died") },
      },
      states: {
        preparing: {
          description: "Its worktree is being made.",
          entry: "prepareWorktree",
          on: { prepared: { guard: "isThisRun", target: "starting" } },
        },
        starting: {
          entry: ["startPi", "armStartTimer"],
          exit: "clearStartTimer",
          on: {
            started: { guard: "isThisRun", actions: "noteProcess" },
            connected: { guard: "isThisRun", target: "running", actions: "noteProcess" },
            startTimedOut: { target: "#subagent.collecting", actions: endAs("failed") },
          },
        },
        running: {
          type: "parallel",
          states: {
            activity: {
              initial: "working",
              on: {
                report: [
                  { guard: "showsDialog", target: ".waiting" },
                  { guard: "hasMoreToDo", target: ".working" },
                  { guard: "runFailed", target: "#subagent.collecting", actions: endAs("failed") },
                  { guard: "wasInterrupted", target: "#subagent.collecting", actions: endAs("interrupted") },
                  { target: "#subagent.collecting", actions: endAs("done") },
                ],
              },
              states: { working: {}, waiting: { description: "Shows a dialog, and waits on the boss." } },
            },
            connection: {
              initial: "online",
              states: {
                online: { on: { disconnected: "away" } },
                away: { description: "Its socket is closed, but its process lives." },
              },
            },
          },
          on: { connected: { guard: "isOwnProcess", target: ".connection.online" } },
        },
      },
    },
    collecting: {
      description: "Its process is being ended, and its branch read.",
      entry: "collectWork",
      on: {
        collected: [
          {
            guard: "isFirstCutOff",
            target: "launched",
            actions: ["noteRevival", "closePane", "forgetPane", "continueTask"],
          },
          { guard: "outcomeIsDone", target: "ended.done" },
          { guard: "outcomeIsFailed", target: "ended.failed" },
          { guard: "outcomeIsDied", target: "ended.died" },
          { target: "ended.interrupted" },
        ],
        "job.failed": { guard: "collectingFailed", target: "ended.failed", actions: endAs("failed") },
      },
    },
    ended: {
      tags: "ended",
      initial: "done",
      entry: ["noteWork", "sendResult"],
      on: {
        delivered: { guard: "hasPane", actions: ["closePane", "forgetPane"] },
        resume: { target: "queued", actions: ["noteRevival", "closePane", "forgetPane", "continueTask"] },
        interrupt: { actions: refuse("already-ended") },
      },
      states: { done: {}, failed: {}, died: {}, interrupted: {} },
    },
  },
});
