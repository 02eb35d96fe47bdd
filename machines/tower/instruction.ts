import { assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

const patienceMs = 30 * 60_000;

export interface InstructionInput {
  head: string;
  tower: string;
  towerName: string;
  /** The message that carries it. */
  message: string;
  /** The head's run that handed it on. The answers of one round come back together. */
  round: string;
}

export interface InstructionContext extends InstructionInput {
  overdue: boolean;
  /** The head has been told that it is overdue. */
  reported: boolean;
}

export type InstructionEvent = { type: "received" | "answered" | "failed" | "overdue" | "reported" | "returned" };
export type InstructionEffect = RuntimeEffect | { type: "round.check" };

export const instructionKey = (message: string): string => `instruction:${message}`;

const instructionMachine = setup({
  types: {} as {
    context: InstructionContext;
    events: InstructionEvent;
    emitted: InstructionEffect;
    input: InstructionInput;
  },
  actions: {
    armTimer: emit({ type: "timer.set", name: "overdue", ms: patienceMs, event: { type: "overdue" } }),
    clearTimer: emit({ type: "timer.clear", name: "overdue" }),
    checkRound: emit({ type: "round.check" }),
    noteOverdue: assign({ overdue: true }),
    noteReported: assign({ reported: true }),
  },
}).createMachine({
  id: "instruction",
  context: ({ input }) => ({ ...input, overdue: false, reported: false }),
  initial: "open",
  states: {
    open: {
      initial: "waiting",
      entry: "armTimer",
      exit: "clearTimer",
      on: {
        answered: "answered",
        failed: "failed",
        overdue: { actions: ["noteOverdue", "checkRound"] },
        reported: { actions: "noteReported" },
      },
      states: {
        waiting: { description: "In the tower's inbox.", on: { received: "received" } },
        received: { description: "A run of the tower has read it." },
      },
    },
    answered: {
      description: "Its answer waits for the others of its round.",
      entry: "checkRound",
      on: { returned: "returned" },
    },
    failed: { description: "The tower could not handle it.", entry: "checkRound", on: { returned: "returned" } },
    returned: { tags: "ended", description: "The head has its answer." },
  },
});

export const instructionChart: Chart<InstructionContext, InstructionEvent, InstructionEffect, InstructionInput> = {
  name: "instruction",
  machine: instructionMachine,
  bossEvents: {},
  describe: ({ context: { head, towerName } }) =>
    described({ kind: "instruction", name: `instruction to ${towerName}`, parent: head }),
  keys: ({ context }) => [instructionKey(context.message)],
  explain: explainNothing,
};
