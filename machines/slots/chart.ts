import { emit, setup } from "xstate";
import type { PresenceEvent } from "../agent.ts";
import type { Chart, JobFailed, ProcessId, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

export interface SlotContext {
  label: string;
  /** The agent that asked. */
  actor: string | null;
  by: string;
  workspace: string | null;
  /** The `sb slot` process. Null where the server runs the command itself. */
  holder: ProcessId | null;
}

export type SlotEvent =
  | PresenceEvent
  | JobFailed
  | { type: "offer"; facts: { taken: number; max: number; paused: boolean } }
  | { type: "release" | "abandoned" | "cleared" };

export type SlotEffect = RuntimeEffect | { type: "command.end" };

const slotMachine = setup({
  types: {} as { context: SlotContext; events: SlotEvent; emitted: SlotEffect; input: SlotContext },
  guards: {
    slotIsFree: ({ event }) => event.type === "offer" && event.facts.taken < event.facts.max && !event.facts.paused,
  },
  actions: { endCommand: emit({ type: "command.end" }) },
}).createMachine({
  id: "slot",
  context: ({ input }) => input,
  initial: "waiting",
  states: {
    waiting: {
      description: "Every slot is taken, or the net is paused.",
      on: {
        offer: { guard: "slotIsFree", target: "holding" },
        release: "released",
        died: "released",
        abandoned: "released",
      },
    },
    holding: { on: { release: "released", died: "clearing", abandoned: "clearing" } },
    clearing: {
      description: "Its holder died. The slot stays taken until the command has been ended too.",
      entry: "endCommand",
      on: { cleared: "released", "job.failed": "released" },
    },
    released: { tags: "ended" },
  },
});

export const slotChart: Chart<SlotContext, SlotEvent, SlotEffect, SlotContext> = {
  name: "slot",
  machine: slotMachine,
  bossEvents: {},
  explain: explainNothing,
  describe: ({ context: { label, actor, by, workspace, holder }, active }) =>
    described({
      name: `slot for ${by}`,
      task: label,
      parent: actor,
      workspace,
      process: active.has("waiting") || active.has("holding") ? holder : null,
    }),
};
