import { assertEvent, assign, emit, setup } from "xstate";
import { pauseMs } from "../back-off.ts";
import type { Chart, ChartState, JobFailed, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";
import { type Order, type UnitOutcome, type UnitState, unitOutcomes } from "./views.ts";

export interface DispatchInput {
  order: Order;
  team: string;
  box: string;
  boxName: string;
  /** The main checkout on this computer. */
  repository: string;
  /** The tower that sent it, or null for the boss. */
  asker: string | null;
  /** The same for a tower's call that is made again after a crash. */
  key: string | null;
}

export interface DispatchContext extends DispatchInput {
  outcome: UnitOutcome | null;
  /** What the box says that it pushed. It counts only once git here has found it on the remote. */
  claimed: string | null;
  head: string | null;
  failedFetches: number;
}

export type DispatchEvent =
  | JobFailed
  | { type: "queued" | "started" | "stop" | "lost" | "fetched" | "gitFailed" | "retry" }
  | { type: "finished"; outcome: UnitOutcome; head: string | null };

export type DispatchEffect =
  RuntimeEffect | { type: "unit.stop" } | { type: "branch.fetch" } | { type: "outcome.tell" };

/** News often comes as a laptop wakes, before its network reaches the remote. */
const fetchAgain = { times: 5, firstMs: 15_000, factor: 4, longestMs: 3_600_000 };

export const dispatchMachine = setup({
  types: {} as { context: DispatchContext; events: DispatchEvent; emitted: DispatchEffect; input: DispatchInput },
  guards: {
    boxSaysItPushed: ({ event }) => event.type === "finished" && event.head !== null,
    hasTriesLeft: ({ context }) => context.failedFetches < fetchAgain.times,
    isDone: ({ context }) => context.outcome === "done",
    wasStopped: ({ context }) => context.outcome === "stopped",
    wasRefused: ({ context }) => context.outcome === "refused",
  },
  actions: {
    askBoxToStop: emit({ type: "unit.stop" }),
    fetchBranch: emit({ type: "branch.fetch" }),
    tellOutcome: emit({ type: "outcome.tell" }),
    noteOutcome: assign(({ event }) => {
      assertEvent(event, "finished");
      return { outcome: event.outcome, claimed: event.head };
    }),
    armRetry: emit(({ context }) => ({
      type: "timer.set" as const,
      name: "retry",
      ms: pauseMs(fetchAgain, context.failedFetches),
      event: { type: "retry" },
    })),
    countFailure: assign({ failedFetches: ({ context }) => context.failedFetches + 1 }),
    believeClaim: assign({ head: ({ context }) => context.claimed }),
  },
}).createMachine({
  id: "dispatch",
  context: ({ input }) => ({ ...input, outcome: null, claimed: null, head: null, failedFetches: 0 }),
  initial: "away",
  states: {
    away: {
      initial: "sent",
      on: {
        stop: { actions: "askBoxToStop" },
        lost: "ended.failed",
        finished: [
          { guard: "boxSaysItPushed", target: "fetching", actions: "noteOutcome" },
          { target: "back", actions: "noteOutcome" },
        ],
      },
      states: {
        sent: { description: "The box has yet to answer.", on: { queued: "queued", started: "working" } },
        queued: { description: "Waits on the box for a slot.", on: { started: "working" } },
        working: {},
      },
    },
    fetching: {
      description: "Git here looks for the branch on the remote, and fetches it.",
      entry: "fetchBranch",
      on: {
        fetched: { target: "back", actions: "believeClaim" },
        gitFailed: [{ guard: "hasTriesLeft", target: "awaitingRemote" }, { target: "ended.failed" }],
        "job.failed": "ended.failed",
      },
    },
    awaitingRemote: {
      description: "Git could not fetch, and tries again.",
      entry: ["armRetry", "countFailure"],
      on: { retry: "fetching" },
    },
    back: {
      always: [
        { guard: "isDone", target: "ended.done" },
        { guard: "wasStopped", target: "ended.stopped" },
        { guard: "wasRefused", target: "ended.refused" },
        { target: "ended.failed" },
      ],
    },
    ended: {
      tags: "ended",
      initial: "done",
      entry: "tellOutcome",
      states: { done: {}, stopped: {}, failed: {}, refused: {} },
    },
  },
});

export const dispatchKey = (key: string): string => `dispatch:${key}`;

export const stateOfDispatch = ({ active }: ChartState<DispatchContext>): UnitState =>
  unitOutcomes.find((outcome) => active.has(`ended.${outcome}`)) ??
  (["sent", "queued", "working"] as const).find((state) => active.has(`away.${state}`)) ??
  "fetching";

/** A unit as its controller follows it. It has the id that the unit has on its box. */
export const dispatchChart: Chart<DispatchContext, DispatchEvent, DispatchEffect, DispatchInput> = {
  name: "dispatch",
  machine: dispatchMachine,
  bossEvents: { stop: "Have its box stop it, and keep its work", retry: "Fetch its branch now" },
  describe: ({ context: { order, boxName, repository } }) =>
    described({ name: `${order.label} on ${boxName}`, workspace: repository }),
  keys: ({ context: { key }, tags }) => (key && !tags.has("ended") ? [dispatchKey(key)] : []),
  explain: explainNothing,
};
