import { assertEvent, assign, emit, setup } from "xstate";
import type { JobFailed, RuntimeEffect } from "../chart.ts";
import { oneLine } from "../one-line.ts";
import type { Worktree } from "../subagent/types.ts";
import type { Owned } from "./ownership.ts";

const mostQueued = 100;
const mostRuns = 5;
/** How long an idle main waits for its tower or a claim. */
const patienceMs = 60 * 60_000;
const pushAgainMs = 10 * 60_000;
/** Other computers refuse a parcel or an advert with a long reason. */
const reasonLength = 400;

export interface UnitInput extends Owned {
  label: string;
  controllerName: string;
  worktree: Worktree;
  /** Where its main starts, relative to the repository. */
  folder: string;
}

export interface UnitContext extends UnitInput {
  opening: string | null;
  main: string | null;
  /** Counts the starts of its main. */
  run: number;
  wasReminded: boolean;
  outcome: "done" | "stopped" | "revoked" | "failed" | null;
  reason: string | null;
  /** Where git found its branch on the remote. */
  head: string | null;
  /** Some of its work is only on this computer. */
  hasLeftovers: boolean;
}

export type UnitEvent =
  | JobFailed
  | { type: "admit"; facts: { objection: string | null; queued: number } }
  | { type: "slot"; facts: { free: number } }
  | { type: "stop"; by: string }
  | { type: "revoke" | "prepared" | "waitedInVain" | "closed" | "tidied" | "retry" | "giveUp" }
  | { type: "opening"; opening: string }
  | { type: "openingFailed" | "mainLost"; reason: string }
  | { type: "mainJoined"; main: string }
  | { type: "mainRested"; facts: { expectsAnswer: boolean } }
  | { type: "inspected"; hasLeftovers: boolean; facts: { isAtRest: boolean } }
  | { type: "pushed"; head: string | null; hasLeftovers: boolean };

export type UnitEffect =
  | RuntimeEffect
  | { type: "checkout.prepare" }
  | { type: "main.open" }
  | { type: "main.remind" }
  | { type: "work.inspect" }
  | { type: "agents.end" }
  | { type: "branch.push" }
  | { type: "checkout.remove" };

function endingOf(event: UnitEvent): Pick<UnitContext, "outcome" | "reason"> {
  if (event.type === "inspected") return { outcome: "done", reason: null };
  if (event.type === "stop") return { outcome: "stopped", reason: `${event.by} stopped it` };
  if (event.type === "revoke") return { outcome: "revoked", reason: "its controller may no longer dispatch there" };
  assertEvent(event, ["job.failed", "openingFailed", "mainLost"]);
  const reason = event.type === "mainLost" ? `its main was lost ${mostRuns} times: ${event.reason}` : event.reason;
  return { outcome: "failed", reason: oneLine(reason, reasonLength) };
}

const endAtOnce = { target: "#unit.ended.stopped", actions: "noteEnding" } as const;
const close = { target: "#unit.launched.closing", actions: "noteEnding" } as const;

export const unitMachine = setup({
  types: {} as { context: UnitContext; events: UnitEvent; emitted: UnitEffect; input: UnitInput },
  guards: {
    policyObjects: ({ event }) => event.type === "admit" && event.facts.objection !== null,
    queueIsFull: ({ event }) => event.type === "admit" && event.facts.queued >= mostQueued,
    slotIsFree: ({ event }) => event.type === "slot" && event.facts.free > 0,
    mayStartAgain: ({ context }) => context.run < mostRuns,
    expectsAnswer: ({ event }) => event.type === "mainRested" && event.facts.expectsAnswer,
    mainWentOn: ({ event }) => event.type === "inspected" && !event.facts.isAtRest,
    needsReminder: ({ context, event }) => event.type === "inspected" && event.hasLeftovers && !context.wasReminded,
    wasRevoked: ({ context }) => context.outcome === "revoked",
    wasStopped: ({ context }) => context.outcome === "stopped",
    hasFailed: ({ context }) => context.outcome === "failed",
  },
  actions: {
    prepareCheckout: emit({ type: "checkout.prepare" }),
    openMain: emit({ type: "main.open" }),
    remindMain: emit({ type: "main.remind" }),
    inspectWork: emit({ type: "work.inspect" }),
    endAgents: emit({ type: "agents.end" }),
    pushBranch: emit({ type: "branch.push" }),
    removeCheckout: emit({ type: "checkout.remove" }),
    armPatience: emit({ type: "timer.set", name: "patience", ms: patienceMs, event: { type: "waitedInVain" } }),
    clearPatience: emit({ type: "timer.clear", name: "patience" }),
    armRetry: emit({ type: "timer.set", name: "retry", ms: pushAgainMs, event: { type: "retry" } }),
    clearRetry: emit({ type: "timer.clear", name: "retry" }),
    noteObjection: assign(({ event }) => {
      assertEvent(event, "admit");
      return {
        reason: oneLine(event.facts.objection ?? `${mostQueued} units already wait for a slot there`, reasonLength),
      };
    }),
    noteOpening: assign({ opening: ({ event }) => (event.type === "opening" ? event.opening : null) }),
    noteMain: assign({ main: ({ event }) => (event.type === "mainJoined" ? event.main : null) }),
    countRun: assign({ run: ({ context }) => context.run + 1 }),
    noteReminder: assign({ wasReminded: true }),
    noteEnding: assign(({ event }) => endingOf(event)),
    noteKept: assign({ hasLeftovers: true }),
    noteGivenUp: assign({ outcome: "failed", reason: "its branch could not be pushed" }),
    noteRevoked: assign(() => endingOf({ type: "revoke" })),
    notePush: assign(({ event }) => {
      assertEvent(event, "pushed");
      return { head: event.head, hasLeftovers: event.hasLeftovers };
    }),
  },
}).createMachine({
  id: "unit",
  context: ({ input }) => ({
    ...input,
    ...{ opening: null, main: null, run: 1, wasReminded: false },
    ...{ outcome: null, reason: null, head: null, hasLeftovers: false },
  }),
  initial: "requested",
  states: {
    requested: {
      on: {
        admit: [
          { guard: "policyObjects", target: "ended.refused", actions: "noteObjection" },
          { guard: "queueIsFull", target: "ended.refused", actions: "noteObjection" },
          { target: "queued" },
        ],
      },
    },
    queued: {
      description: "Waits for a free slot.",
      on: { slot: { guard: "slotIsFree", target: "launched" }, stop: endAtOnce, revoke: endAtOnce },
    },
    launched: {
      description: "Holds one of the box's slots.",
      initial: "preparing",
      states: {
        preparing: {
          description: "Its commit is fetched from the remote, and checked out in a worktree of its own.",
          entry: "prepareCheckout",
          on: {
            prepared: "manned",
            "job.failed": { target: "#unit.ended.failed", actions: "noteEnding" },
            stop: endAtOnce,
            revoke: endAtOnce,
          },
        },
        manned: {
          initial: "opening",
          on: {
            stop: close,
            revoke: close,
            "job.failed": close,
            mainLost: [{ guard: "mayStartAgain", target: ".opening", actions: "countRun" }, close],
          },
          states: {
            opening: {
              description: "The tower opens its main, or brings it back.",
              entry: "openMain",
              on: {
                opening: { actions: "noteOpening" },
                mainJoined: { target: "working", actions: "noteMain" },
                openingFailed: close,
              },
            },
            working: {
              exit: "clearPatience",
              on: {
                mainRested: [{ guard: "expectsAnswer", actions: "armPatience" }, { target: "inspecting" }],
                waitedInVain: "inspecting",
              },
            },
            inspecting: {
              description: "Its main has come to rest. Git is asked whether all of the work is on its branch.",
              entry: "inspectWork",
              on: {
                inspected: [
                  { guard: "mainWentOn", target: "working" },
                  { guard: "needsReminder", target: "working", actions: ["noteReminder", "remindMain"] },
                  close,
                ],
              },
            },
          },
        },
        closing: {
          description: "Its main and subagents are being ended.",
          entry: "endAgents",
          on: {
            revoke: { actions: "noteRevoked" },
            closed: [
              { guard: "wasRevoked", target: "#unit.ended.stopped", actions: "noteKept" },
              { target: "#unit.delivering" },
            ],
          },
        },
      },
    },
    delivering: {
      initial: "pushing",
      states: {
        pushing: {
          description: "Code pushes its branch, and asks the remote whether it is there.",
          entry: "pushBranch",
          on: {
            pushed: [
              { guard: "wasStopped", target: "#unit.ended.stopped", actions: "notePush" },
              { guard: "hasFailed", target: "#unit.ended.failed", actions: "notePush" },
              { target: "tidying", actions: "notePush" },
            ],
            revoke: { target: "#unit.ended.stopped", actions: ["noteEnding", "noteKept"] },
            "job.failed": "unpushed",
          },
        },
        tidying: {
          description: "Its worktree is removed, unless something in it would be lost.",
          entry: "removeCheckout",
          on: { tidied: "#unit.ended.done", "job.failed": "#unit.ended.done" },
        },
        unpushed: {
          description: "The remote did not take its branch. It is tried again every ten minutes.",
          entry: "armRetry",
          exit: "clearRetry",
          on: {
            retry: "pushing",
            giveUp: { target: "#unit.ended.failed", actions: ["noteGivenUp", "noteKept"] },
            stop: { target: "#unit.ended.stopped", actions: ["noteEnding", "noteKept"] },
            revoke: { target: "#unit.ended.stopped", actions: ["noteEnding", "noteKept"] },
          },
        },
      },
    },
    ended: { tags: "ended", initial: "done", states: { done: {}, stopped: {}, failed: {}, refused: {} } },
  },
});
