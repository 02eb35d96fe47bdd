import { assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";
import type { BudgetScope } from "./budget.ts";

export interface BudgetInput extends BudgetScope {
  label: string;
  used: number;
  /** What is spent of what, when it last moved. */
  words: string;
  /** Until midnight; null for a budget of all time. */
  endsInMs: number | null;
}

export interface BudgetContext extends BudgetInput {
  allowance: number;
}

export type BudgetEvent =
  | { type: "spent"; used: number; words: string }
  | { type: "moved"; target: string }
  | { type: "allowMore" | "waive" | "keepPaused" | "dayEnded" | "changed" };

export type BudgetEffect = RuntimeEffect;

const budgetMachine = setup({
  types: {} as { context: BudgetContext; events: BudgetEvent; emitted: BudgetEffect; input: BudgetInput },
  guards: {
    isUsedUp: ({ context, event }) => event.type === "spent" && event.used >= context.allowance,
  },
  actions: {
    noteSpent: assign(({ event }) => (event.type === "spent" ? { used: event.used, words: event.words } : {})),
    followTab: assign(({ event }) => (event.type === "moved" ? { target: event.target } : {})),
    raiseAllowance: assign({ allowance: ({ context }) => context.used + 1 }),
    awaitMidnight: emit(({ context }) =>
      context.endsInMs === null
        ? { type: "timer.clear" as const, name: "day" }
        : { type: "timer.set" as const, name: "day", ms: context.endsInMs, event: { type: "dayEnded" } },
    ),
    forgetMidnight: emit({ type: "timer.clear", name: "day" }),
  },
}).createMachine({
  id: "budget",
  context: ({ input }) => ({ ...input, allowance: 1 }),
  initial: "open",
  states: {
    open: {
      initial: "warned",
      entry: "awaitMidnight",
      exit: "forgetMidnight",
      on: { dayEnded: "closed", changed: "closed", moved: { actions: "followTab" } },
      states: {
        warned: {
          description: "Most of it is spent.",
          on: { spent: { guard: "isUsedUp", target: "exhausted", actions: "noteSpent" } },
        },
        exhausted: {
          description: "Its agents wait at their next turn.",
          initial: "asking",
          on: {
            spent: { actions: "noteSpent" },
            allowMore: { target: "warned", actions: "raiseAllowance" },
            waive: "waived",
          },
          states: { asking: { on: { keepPaused: "kept" } }, kept: {} },
        },
        waived: { description: "No limit for the rest of its period." },
      },
    },
    closed: { tags: "ended" },
  },
});

/** A budget has an actor from its warning until its day ends, or it is changed. */
export const budgetChart: Chart<BudgetContext, BudgetEvent, BudgetEffect, BudgetInput> = {
  name: "budget",
  machine: budgetMachine,
  bossEvents: {
    allowMore: "Allow as much again",
    waive: "Lift the limit for the rest of its period",
    keepPaused: "Leave its agents paused",
  },
  explain: explainNothing,
  describe({ context: { scope, target, label, words, endsInMs }, active }) {
    const options = [
      { label: "Allow as much again", event: "allowMore" },
      { label: endsInMs === null ? "No limit" : "No limit today", event: "waive" },
      { label: "Keep them paused", event: "keepPaused" },
    ];
    const text = `The budget of ${label} is used up (${words}), so work waits.`;
    return described({
      name: `budget of ${label}`,
      task: words,
      workspace: scope === "workspace" ? target : null,
      attention: active.has("open.exhausted.asking") ? { kind: "question", text, options } : null,
    });
  },
};
