import { assign, emit, not, setup, stateIn } from "xstate";
import { pauseMs } from "../back-off.ts";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

export const answerMs = 5000;
const rests = { firstMs: 250, longestMs: 30_000 };
/** Each step is a journal row here, so a box may cause only so many in this time, and is then not heard for as long. */
export const mostUnrest = { steps: 200, ms: 5 * 60_000 };

export interface RemoteInput {
  team: string;
  /** The box. */
  device: string;
  name: string;
}

export interface RemoteContext extends RemoteInput {
  /** Why no session can be had, or why the last one ended. */
  reason: string | null;
  /** Calls in a row that came to nothing. */
  failures: number;
}

/** `isWanted`: a page is open, or a command is under way. */
export type RemoteEvent =
  | { type: "invited"; facts: { isWanted: boolean } }
  | { type: "barred" | "broke" | "gone" | "restless"; reason: string }
  | { type: "wanted" | "unwanted" | "accepted" | "rested" };

export type RemoteEffect = RuntimeEffect | { type: "session.call" } | { type: "session.drop" };

const callIfWanted = [{ guard: "isWanted", target: "session" }, { target: "ready" }] as const;
const noAnswer = { type: "broke", reason: "the box does not answer." };

export const remoteMachine = setup({
  types: {} as { context: RemoteContext; events: RemoteEvent; emitted: RemoteEffect; input: RemoteInput },
  guards: {
    isWanted: ({ event }) => "facts" in event && event.facts.isWanted,
    isHeard: not(stateIn("ignored")),
  },
  actions: {
    callBox: emit({ type: "session.call" }),
    dropSession: emit({ type: "session.drop" }),
    awaitAnswer: emit({ type: "timer.set", name: "wait", ms: answerMs, event: noAnswer }),
    rest: emit(({ context }) => {
      const ms = pauseMs(rests, context.failures);
      return { type: "timer.set" as const, name: "wait", ms, event: { type: "rested" } };
    }),
    ignoreAWhile: emit({ type: "timer.set", name: "wait", ms: mostUnrest.ms, event: { type: "rested" } }),
    countFailure: assign({ failures: ({ context }) => context.failures + 1 }),
    forgetFailures: assign({ failures: 0 }),
    stopWaiting: emit({ type: "timer.clear", name: "wait" }),
    noteReason: assign({ reason: ({ event }) => ("reason" in event ? event.reason : null) }),
  },
}).createMachine({
  id: "remote",
  context: ({ input }) => ({ ...input, reason: null, failures: 0 }),
  initial: "away",
  on: {
    barred: { guard: "isHeard", target: ".barred" },
    gone: { guard: "isHeard", target: ".away" },
    restless: { guard: "isHeard", target: ".ignored" },
  },
  states: {
    away: { tags: "ended", entry: "noteReason", on: { invited: callIfWanted } },
    barred: {
      description: "The box says that its policy does not let this computer operate it.",
      entry: "noteReason",
      on: { invited: callIfWanted },
    },
    ready: { description: "Nobody looks, so there is no session.", entry: "noteReason", on: { wanted: "session" } },
    session: {
      initial: "calling",
      entry: "callBox",
      exit: "dropSession",
      on: { unwanted: "ready", broke: "resting" },
      states: {
        calling: { entry: "awaitAnswer", exit: "stopWaiting", on: { accepted: "open" } },
        open: { entry: ["noteReason", "forgetFailures"] },
      },
    },
    resting: {
      entry: ["noteReason", "rest", "countFailure"],
      exit: "stopWaiting",
      on: { rested: "session", unwanted: "ready" },
    },
    ignored: {
      description: "The box came, went or changed its word too often, and is not heard for a while.",
      entry: ["noteReason", "ignoreAWhile"],
      on: { rested: "away" },
    },
  },
});

/** A box, on a controller: whether it may be operated, and the session with it. */
export const remoteChart: Chart<RemoteContext, RemoteEvent, RemoteEffect, RemoteInput> = {
  name: "operate-box",
  machine: remoteMachine,
  bossEvents: {},
  describe: ({ context: { name, reason } }) => described({ name: `box ${name}`, task: reason }),
  explain: explainNothing,
};
