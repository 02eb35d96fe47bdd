import { assertEvent, assign, emit, setup } from "xstate";
import type { Chart, JobFailed, ProcessId, RuntimeEffect } from "../chart.ts";
import { described } from "../describe.ts";
import { refuse } from "../refusal.ts";
import type { PaneRef } from "./pane.ts";

export interface ClosingInput {
  session: string;
  name: string;
  workspace: string;
  /** The tower that asked, or null for the boss. */
  closer: string | null;
  stash: boolean;
}

export interface ClosingContext extends ClosingInput {
  blockers: string[];
  process: ProcessId | null;
  /** The pane that goes with it. */
  pane: PaneRef | null;
}

export type ClosingEvent =
  | JobFailed
  | { type: "admit"; facts: { opener: string | null; isStanding: boolean } }
  | {
      type: "look";
      blockers: string[];
      process: ProcessId | null;
      pane: PaneRef | null;
      facts: { isStanding: boolean };
    }
  | { type: "sessionEnded" | "cancel" | "removed" };

export type ClosingEffect = RuntimeEffect | { type: "session.close" } | { type: "process.end" };

const closingMachine = setup({
  types: {} as { context: ClosingContext; events: ClosingEvent; emitted: ClosingEffect; input: ClosingInput },
  guards: {
    towerDidNotOpenIt: ({ context, event }) =>
      event.type === "admit" && context.closer !== null && context.closer !== event.facts.opener,
    towerMeetsStanding: ({ context, event }) => "facts" in event && context.closer !== null && event.facts.isStanding,
    isBusy: ({ event }) => event.type === "look" && event.blockers.length > 0,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    closeSession: emit({ type: "session.close" }),
    endProcess: emit({ type: "process.end" }),
    noteLook: assign(({ event }) => {
      assertEvent(event, "look");
      return { blockers: event.blockers, process: event.process, pane: event.pane };
    }),
  },
}).createMachine({
  id: "closing",
  context: ({ input }) => ({ ...input, blockers: [], process: null, pane: null }),
  initial: "requested",
  states: {
    requested: {
      on: {
        admit: [
          { guard: "towerDidNotOpenIt", target: "ended.refused", actions: refuse("not-yours") },
          { guard: "towerMeetsStanding", target: "ended.refused", actions: refuse("standing") },
          { target: "waiting" },
        ],
      },
    },
    waiting: {
      description: "Waits until the session has no turn, queued message, dialog or subagent.",
      on: {
        look: [
          { guard: "towerMeetsStanding", target: "ended.cancelled" },
          { guard: "isBusy", actions: "noteLook" },
          { target: "removing", actions: "noteLook" },
        ],
        sessionEnded: "ended.closed",
        cancel: "ended.cancelled",
      },
    },
    removing: {
      description: "Its process is being ended, and its pane closed.",
      entry: ["closeSession", "endProcess"],
      on: { removed: "ended.closed", "job.failed": "ended.closed" },
    },
    ended: { tags: "ended", initial: "closed", states: { closed: {}, cancelled: {}, refused: {} } },
  },
});

export const closingKey = (session: string): string => `closing:${session}`;

export const closingChart: Chart<ClosingContext, ClosingEvent, ClosingEffect, ClosingInput> = {
  name: "closing",
  machine: closingMachine,
  bossEvents: { cancel: "Leave the session open" },
  describe: ({ context: { name, workspace, closer, blockers } }) =>
    described({
      name: `closing ${name}`,
      workspace,
      parent: closer,
      task: blockers.length > 0 ? `waits for ${blockers.join(", ")}` : null,
    }),
  keys: ({ active, context }) => (active.has("waiting") ? [closingKey(context.session)] : []),
  explain: (code, { context: { name } }) =>
    code === "standing"
      ? `${name} is on watch, with no end. Only the boss closes it.`
      : `this tower did not open ${name}. Only the boss closes it.`,
};
