import { assertEvent, assign, setup } from "xstate";
import { type PresenceEvent, processKey, type Report } from "../agent.ts";
import type { Chart, ProcessId, RuntimeEffect } from "../chart.ts";
import { explainNothing } from "../describe.ts";
import type { SubagentKind } from "../subagent/kind.ts";
import type { PaneRef } from "./pane.ts";

/** What its launcher knows of it. */
export interface GuestFacts {
  name: string;
  kind?: SubagentKind;
  parent: string | null;
  task?: string;
  workspace: string;
  tab: string | null;
}

export interface GuestInput extends GuestFacts {
  transcript: string;
}

export interface GuestContext extends Omit<GuestInput, "task"> {
  kind: SubagentKind;
  task: string | null;
  process: ProcessId | null;
  pane: PaneRef | null;
}

export type GuestEvent =
  | PresenceEvent
  | ({ type: "launched" } & GuestFacts)
  | { type: "connected"; process: ProcessId }
  | { type: "seated"; pane: PaneRef }
  | { type: "moved"; workspace: string; tab: string }
  | ({ type: "report" } & Report)
  | { type: "finished" | "launcherEnded" };

const guestMachine = setup({
  types: {} as { context: GuestContext; events: GuestEvent; input: GuestInput },
  guards: {
    showsDialog: ({ event }) => event.type === "report" && event.dialog !== null,
    isWorking: ({ event }) => event.type === "report" && event.activity === "working",
    isOwnProcess: ({ context, event }) => event.type === "died" && event.pid === context.process?.pid,
  },
  actions: {
    note: assign(({ event }) => {
      assertEvent(event, ["launched", "connected", "seated", "moved"]);
      const { type: _type, ...facts } = event;
      return facts;
    }),
    forgetProcess: assign({ process: null, pane: null }),
  },
}).createMachine({
  id: "guest",
  context: ({ input }) => ({ kind: "plain", task: null, ...input, process: null, pane: null }),
  initial: "expected",
  on: {
    launched: { actions: "note" },
    seated: { actions: "note" },
    moved: { actions: "note" },
    connected: { target: ".running", actions: "note" },
  },
  states: {
    expected: {
      description: "Another package has started it, and it has not connected.",
      on: { finished: "ended", launcherEnded: "ended" },
    },
    running: {
      initial: "working",
      on: {
        report: [
          { guard: "showsDialog", target: ".waiting" },
          { guard: "isWorking", target: ".working" },
          { target: ".idle" },
        ],
        died: { guard: "isOwnProcess", target: "ended" },
      },
      states: { working: {}, idle: {}, waiting: { description: "Shows a dialog, and waits on the boss." } },
    },
    ended: { tags: "ended", entry: "forgetProcess" },
  },
});

/** Outlives it: a resumed child is known by its session file alone. */
export const guestKey = (transcript: string): string => `guest:${transcript}`;

/** A subagent of another package, which starts it, ends it and delivers its result. */
export const guestChart: Chart<GuestContext, GuestEvent, RuntimeEffect, GuestInput> = {
  name: "guest",
  machine: guestMachine,
  bossEvents: {},
  describe: ({ context: { pane: _pane, ...facts } }) => ({ ...facts, position: "subagent", attention: null }),
  keys: ({ context: { transcript, process } }) => [guestKey(transcript), ...(process ? [processKey(process)] : [])],
  explain: explainNothing,
};
