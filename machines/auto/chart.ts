import { assertEvent, assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

/** There is one for the whole computer. */
export const autoId = "auto";

export interface AutoContext {
  /** When it was last switched on. */
  since: number | null;
  until: number | null;
}

export interface AutoStatus extends AutoContext {
  on: boolean;
}

export type AutoEvent = { type: "on"; at: number; until: number | null } | { type: "off" | "timeUp" };

export type AutoEffect = RuntimeEffect | { type: "items.park" } | { type: "items.return" } | { type: "report.raise" };

export const autoMachine = setup({
  types: {} as { context: AutoContext; events: AutoEvent; emitted: AutoEffect; input: null },
  guards: { hasEnd: ({ event }) => event.type === "on" && event.until !== null },
  actions: {
    parkItems: emit({ type: "items.park" }),
    returnItems: emit({ type: "items.return" }),
    raiseReport: emit({ type: "report.raise" }),
    noteStart: assign({ since: ({ event }) => (event.type === "on" ? event.at : null) }),
    noteEnd: assign({ until: ({ event }) => (event.type === "on" ? event.until : null) }),
    armEndTimer: emit(({ event }) => {
      assertEvent(event, "on");
      return { type: "timer.set" as const, name: "end", ms: (event.until ?? 0) - event.at, event: { type: "timeUp" } };
    }),
    clearEndTimer: emit({ type: "timer.clear", name: "end" }),
  },
}).createMachine({
  id: "auto",
  context: { since: null, until: null },
  initial: "off",
  states: {
    off: {
      description: "Stuck agents wait for the boss.",
      on: { on: [{ guard: "hasEnd", target: "on.timed" }, { target: "on.untilSwitchedOff" }] },
    },
    on: {
      description: "Nothing waits on the boss, and nothing is granted.",
      initial: "untilSwitchedOff",
      entry: ["noteStart", "parkItems"],
      exit: "returnItems",
      on: { on: [{ guard: "hasEnd", target: ".timed" }, { target: ".untilSwitchedOff" }], off: "off" },
      states: {
        untilSwitchedOff: {},
        timed: {
          entry: ["noteEnd", "armEndTimer"],
          exit: ["noteEnd", "clearEndTimer"],
          on: { timeUp: { target: "#auto.off", actions: "raiseReport" } },
        },
      },
    },
  },
});

export const autoChart: Chart<AutoContext, AutoEvent, AutoEffect, null> = {
  name: "auto",
  machine: autoMachine,
  bossEvents: { off: "Switch auto mode off" },
  explain: explainNothing,
  describe: () => described({ name: "auto mode" }),
};
