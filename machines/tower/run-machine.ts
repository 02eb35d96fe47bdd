import { and, assertEvent, assign, emit, setup } from "xstate";
import { refuse } from "../refusal.ts";
import { type RunContext, type RunEffect, type RunEvent, type RunInput, type RunOutcome, stages } from "./run-types.ts";

export const tickMs = 60_000;
export const modelFailure = "its model failed";
const startMinutes = 2;

function hasSlept({ slept, tickedAt }: RunContext, event: RunEvent): boolean {
  const now = event.type === "tick" || event.type === "report" ? event.facts.now : 0;
  return slept || (tickedAt > 0 && now - tickedAt > 1.5 * tickMs);
}

const endAs = (
  outcome: RunOutcome,
  reason: string | null = null,
): { type: "noteOutcome"; params: { outcome: RunOutcome; reason: string | null } } => ({
  type: "noteOutcome",
  params: { outcome, reason },
});

const ending = "#run.ending";

export const runMachine = setup({
  types: {} as { context: RunContext; events: RunEvent; emitted: RunEffect; input: RunInput },
  guards: {
    computerHasRoom: ({ event }) => event.type === "admit" && event.facts.running < event.facts.limit,
    isOwnProcess: ({ context, event }) =>
      context.process?.pid === (event.type === "died" ? event.pid : "process" in event && event.process.pid),
    hasRehearsed: ({ event }) => event.type === "connected" && event.run === stages.rehearsed,
    hasItsSession: ({ event }) => event.type === "connected" && event.run === stages.assigned,
    netStops: ({ event }) => event.type === "interrupt" && event.by === "stop",
    hasMoreToDo: ({ event }) =>
      event.type === "report" && (event.activity === "working" || event.activity === "fresh" || event.facts.unread),
    hasSettled: ({ event }) => event.type === "report" && event.activity !== "working",
    modelFailed: ({ event }) => event.type === "report" && event.activity === "failed",
    computerSlept: ({ context, event }) => hasSlept(context, event),
    owesReply: ({ event }) =>
      event.type === "done" ? event.facts.owed.length > 0 : event.type === "report" && event.facts.owes,
    answeredTheBoss: ({ context, event }) =>
      context.kind === "conversation" && event.type === "report" && !event.facts.owes,
    isAlly: ({ context }) => context.kind === "ally",
    actsForTeammate: ({ context }) => context.kind === "ally" || context.peer !== null,
    asksToWake: ({ event }) => event.type === "done" && Boolean(event.wakeAfter),
    // Else a unit could have its box's tower send work where its own controller may not.
    isUnattendedOnBox: ({ event }) => event.type === "dispatch" && event.facts.isUnattended,
    isLastTurn: ({ context }) => context.turns + 1 >= (context.maxTurns ?? 0),
    isHeld: ({ event }) => event.type === "tick" && event.facts.held,
    startsTooSlowly: ({ context }) => context.minutes + 1 >= startMinutes,
    isOutOfTime: ({ context }) => context.minutes + 1 >= (context.maxMinutes ?? 0),
    outcomeIsDone: ({ context }) => context.outcome === "done",
    outcomeIsIdled: ({ context }) => context.outcome === "idled",
    outcomeIsFailed: ({ context }) => context.outcome === "failed",
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    startPi: emit({ type: "pi.start" }),
    wakePi: emit({ type: "pi.wake" }),
    endPi: emit({ type: "pi.end" }),
    sendBrief: emit({ type: "brief.send" }),
    nudge: emit({ type: "nudge.send" }),
    armTick: emit({ type: "tick.arm" }),
    settleWork: emit({ type: "work.settle" }),
    noteAssignment: assign(({ event }) => {
      assertEvent(event, "assign");
      return event.assignment;
    }),
    noteProcess: assign(({ event }) => {
      assertEvent(event, ["started", "connected"]);
      return { process: event.process };
    }),
    forgetProcess: assign({ process: null }),
    noteTime: assign(({ context, event }) => {
      assertEvent(event, ["tick", "connected"]);
      return { tickedAt: event.facts.now, slept: hasSlept(context, event) };
    }),
    resetMinutes: assign({ minutes: 0 }),
    countMinute: assign({ minutes: ({ context }) => context.minutes + 1 }),
    countTurn: assign({ turns: ({ context }) => context.turns + 1 }),
    noteOutcome: assign(({ event }, { outcome, reason }: { outcome: RunOutcome; reason: string | null }) => ({
      outcome,
      reason: event.type === "job.failed" ? event.reason : reason,
    })),
  },
})
  .extend({
    guards: {
      failedAcrossSleep: and(["modelFailed", "computerSlept"]),
      allyAsksToWake: and(["isAlly", "asksToWake"]),
      tookItsSession: and(["isOwnProcess", "hasItsSession"]),
    },
  })
  .createMachine({
    id: "run",
    context: ({ input }) => ({
      ...input,
      boss: [],
      peer: null,
      process: null,
      turns: 0,
      minutes: 0,
      tickedAt: 0,
      slept: false,
      outcome: null,
      reason: null,
    }),
    initial: "live",
    on: { connected: { actions: refuse("stale-process") }, done: { actions: refuse("run-over") } },
    states: {
      live: {
        initial: "new",
        on: {
          interrupt: [
            { guard: "netStops", target: ending, actions: endAs("interrupted", "the net was stopped") },
            { target: ending, actions: endAs("stopped", "the boss stopped its run") },
          ],
          died: { guard: "isOwnProcess", target: ending, actions: endAs("failed", "its pi died") },
          "job.failed": { target: ending, actions: endAs("failed") },
          started: { actions: "noteProcess" },
        },
        states: {
          new: { on: { standBy: "spare", assign: { target: "queued", actions: "noteAssignment" } } },
          spare: {
            description: "A pi that waits for whichever tower wakes next. It makes no model request.",
            initial: "starting",
            entry: "startPi",
            states: {
              starting: {
                entry: "armTick",
                on: {
                  // Switching sessions once, for nothing, makes the real switch quicker.
                  connected: [{ guard: "hasRehearsed", target: "ready" }, { actions: ["noteProcess", "wakePi"] }],
                  tick: { target: ending, actions: endAs("failed", "pi did not connect") },
                },
              },
              ready: {
                on: {
                  connected: { guard: "isOwnProcess" },
                  assign: { target: "#run.live.starting.warm", actions: "noteAssignment" },
                },
              },
            },
          },
          queued: {
            description: "Waits for room to run.",
            on: { admit: { guard: "computerHasRoom", target: "starting.cold" } },
          },
          starting: {
            initial: "cold",
            entry: "armTick",
            exit: "resetMinutes",
            on: {
              tick: [
                { guard: "startsTooSlowly", target: ending, actions: endAs("failed", "pi did not connect") },
                { actions: ["countMinute", "armTick"] },
              ],
            },
            states: {
              cold: {
                entry: "startPi",
                on: { connected: { target: "#run.live.briefed", actions: ["noteProcess", "noteTime"] } },
              },
              warm: {
                description: "The spare takes the workspace's folder and environment.",
                entry: "wakePi",
                on: {
                  connected: [
                    { guard: "tookItsSession", target: "#run.live.briefed", actions: "noteTime" },
                    { guard: "isOwnProcess", actions: "wakePi" },
                  ],
                },
              },
            },
          },
          briefed: {
            initial: "working",
            entry: "sendBrief",
            on: {
              connected: { guard: "isOwnProcess" },
              done: [
                { guard: "allyAsksToWake", actions: refuse("no-alarm") },
                { guard: "owesReply", actions: refuse("reply-owed") },
                { target: "#run.finishing", actions: [endAs("done"), "settleWork"] },
              ],
              readMemory: [{ guard: "isAlly", actions: refuse("memory-closed") }, {}],
              proposeMemory: [{ guard: "actsForTeammate", actions: refuse("memory-closed") }, {}],
              dispatch: [{ guard: "isUnattendedOnBox", actions: refuse("is-box") }, {}],
              turn: [
                { guard: "isLastTurn", target: ending, actions: endAs("failed", "its run used up its turns") },
                { actions: "countTurn" },
              ],
              tick: [
                { guard: "isHeld", actions: ["noteTime", "armTick"] },
                { guard: "isOutOfTime", target: ending, actions: endAs("failed", "its run used up its time") },
                { actions: ["noteTime", "countMinute", "armTick"] },
              ],
            },
            states: {
              working: {
                on: {
                  report: [
                    { guard: "hasMoreToDo" },
                    { guard: "failedAcrossSleep", target: ending, actions: endAs("interrupted", "the computer slept") },
                    { guard: "modelFailed", target: ending, actions: endAs("failed", modelFailure) },
                    { guard: "answeredTheBoss", target: ending, actions: endAs("done") },
                    { target: "nudged", actions: "nudge" },
                  ],
                },
              },
              nudged: {
                description: "Went idle without tower_done, and was reminded once.",
                on: {
                  report: [
                    { guard: "hasMoreToDo" },
                    { guard: "failedAcrossSleep", target: ending, actions: endAs("interrupted", "the computer slept") },
                    { guard: "modelFailed", target: ending, actions: endAs("failed", modelFailure) },
                    { guard: "owesReply", target: ending, actions: endAs("failed", "its run left a reply owed") },
                    { target: ending, actions: endAs("idled") },
                  ],
                },
              },
            },
          },
        },
      },
      finishing: {
        description: "Its work is recorded, and pi closes the turn.",
        on: {
          turn: "ending.orderly",
          report: { guard: "hasSettled", target: "ending.orderly" },
          tick: "ending.orderly",
          died: { guard: "isOwnProcess", target: "ending.orderly" },
          interrupt: "ending.orderly",
        },
      },
      ending: {
        initial: "early",
        entry: "endPi",
        states: {
          early: {
            description: "Without tower_done. Its work is settled once it is known why.",
            on: {
              collected: [
                { guard: "outcomeIsDone", target: "#run.ended.done", actions: "settleWork" },
                { guard: "outcomeIsIdled", target: "#run.ended.idled", actions: "settleWork" },
                { guard: "outcomeIsFailed", target: "#run.ended.failed", actions: "settleWork" },
                { target: "#run.ended.interrupted", actions: "settleWork" },
              ],
            },
          },
          orderly: { on: { collected: "#run.ended.done" } },
        },
      },
      ended: {
        tags: "ended",
        initial: "done",
        entry: "forgetProcess",
        states: { done: {}, idled: {}, failed: {}, interrupted: {} },
      },
    },
  });
