import { assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";
import type { BoardText, Summary } from "./board-line.ts";

export interface BoardTimes {
  staleMs: number;
  /** How long a stale line, and an ended one, stay on the board. */
  keepStaleMs: number;
  keepEndedMs: number;
}

export interface BoardInput {
  main: string;
}

export interface BoardContext extends BoardInput {
  summary: Summary | null;
  manual: BoardText | null;
  updatedAt: number;
}

type Stamped = { facts: BoardTimes & { now: number } };

export type BoardEvent =
  | ({ type: "summarised"; summary: Summary } & Stamped)
  | ({ type: "set"; text: BoardText } & Stamped)
  | ({ type: "auto" | "mainEnded" } & Stamped)
  | { type: "clear" | "expired" }
  | { type: "aged"; keepMs: number };

const timer = (ms: number, event: BoardEvent): RuntimeEffect => ({ type: "timer.set", name: "age", ms, event });
const refresh = { target: ".current", actions: ["stamp", "armStaleTimer"] } as const;

export const boardMachine = setup({
  types: {} as { context: BoardContext; events: BoardEvent; emitted: RuntimeEffect; input: BoardInput },
  guards: { workHasAnEnd: ({ context }) => context.summary?.duty !== "standing" },
  actions: {
    noteSummary: assign(({ event }) => (event.type === "summarised" ? { summary: event.summary } : {})),
    noteText: assign({ manual: ({ event }) => (event.type === "set" ? event.text : null) }),
    stamp: assign(({ event }) => ("facts" in event ? { updatedAt: event.facts.now } : {})),
    armStaleTimer: emit(({ event }) => {
      const { staleMs, keepStaleMs } = (event as Stamped).facts;
      return timer(staleMs, { type: "aged", keepMs: keepStaleMs });
    }),
    armRemovalTimer: emit(({ event }) =>
      timer(event.type === "aged" ? event.keepMs : (event as Stamped).facts.keepEndedMs, { type: "expired" }),
    ),
  },
}).createMachine({
  id: "board",
  type: "parallel",
  context: ({ input }) => ({ ...input, summary: null, manual: null, updatedAt: 0 }),
  states: {
    source: {
      initial: "auto",
      on: {
        summarised: { actions: "noteSummary" },
        set: { target: ".manual", actions: "noteText" },
        auto: { target: ".auto", actions: "noteText" },
        clear: { target: ".cleared", actions: "noteText" },
      },
      states: {
        auto: { description: "Fills itself from the main's todos." },
        manual: { description: "Says what board_set said." },
        cleared: { description: "Is not shown, until the next board_set." },
      },
    },
    age: {
      initial: "current",
      on: { summarised: refresh, set: refresh, auto: refresh },
      states: {
        current: { on: { aged: { guard: "workHasAnEnd", target: "stale" }, mainEnded: "ended" } },
        stale: { entry: "armRemovalTimer", on: { expired: "gone", mainEnded: "ended" } },
        ended: {
          description: "Its main has ended, or is a member again.",
          entry: "armRemovalTimer",
          on: { expired: "gone" },
        },
        gone: { tags: "ended" },
      },
    },
  },
});

export const boardId = (main: string): string => `board-${main}`;

/** One main's line on the work board. */
export const boardChart: Chart<BoardContext, BoardEvent, RuntimeEffect, BoardInput> = {
  name: "board",
  machine: boardMachine,
  bossEvents: { clear: "Take the line off the board" },
  describe: ({ context: { main, summary, manual } }) =>
    described({ name: boardId(main), workspace: summary?.workspace ?? null, task: (manual ?? summary)?.now ?? null }),
  explain: explainNothing,
};
