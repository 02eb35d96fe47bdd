import { assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

export interface StallContext {
  agent: string;
  name: string;
  workspace: string | null;
  kind: "tool" | "silent" | "cpu";
  /** What was seen, in words. */
  cause: string;
  /** Until the next report. It doubles with each. */
  backoffMs: number;
}

export type StallEvent =
  | { type: "report"; facts: { hasTower: boolean } }
  | { type: "due" | "wait" | "interrupt" | "progress" | "agentStopped" };

export type StallEffect = RuntimeEffect | { type: "tower.tell" } | { type: "agent.interrupt" };

const stallMachine = setup({
  types: {} as { context: StallContext; events: StallEvent; emitted: StallEffect; input: StallContext },
  guards: { hasTower: ({ event }) => event.type === "report" && event.facts.hasTower },
  actions: {
    tellTower: emit({ type: "tower.tell" }),
    interruptAgent: emit({ type: "agent.interrupt" }),
    backOff: assign({ backoffMs: ({ context }) => context.backoffMs * 2 }),
    armTimer: emit(({ context }) => ({
      type: "timer.set" as const,
      name: "next",
      ms: context.backoffMs,
      event: { type: "due" },
    })),
    clearTimer: emit({ type: "timer.clear", name: "next" }),
  },
}).createMachine({
  id: "stall",
  context: ({ input }) => input,
  initial: "stalled",
  states: {
    stalled: {
      initial: "noticed",
      exit: "clearTimer",
      on: {
        progress: "over",
        agentStopped: "over",
        // Only the boss sends this. The watch itself never ends anything.
        interrupt: { target: ".snoozed", actions: "interruptAgent" },
      },
      states: {
        noticed: { on: { report: [{ guard: "hasTower", target: "withTower" }, { target: "withBoss" }] } },
        withTower: {
          description: "The tower has been told.",
          entry: ["tellTower", "armTimer"],
          on: { due: "withBoss" },
        },
        withBoss: { on: { wait: "snoozed" } },
        snoozed: { entry: ["backOff", "armTimer"], on: { due: "withBoss" } },
      },
    },
    over: { tags: "ended" },
  },
});

const options = [
  { label: "Wait", event: "wait" },
  { label: "Interrupt it", event: "interrupt" },
];

export const stallChart: Chart<StallContext, StallEvent, StallEffect, StallContext> = {
  name: "stall",
  machine: stallMachine,
  bossEvents: { wait: "Ask again after twice as long", interrupt: "Interrupt the agent" },
  explain: explainNothing,
  describe: ({ context: { agent, name, workspace, kind, cause }, active }) =>
    described({
      name: `stall of ${name}`,
      kind,
      task: cause,
      parent: agent,
      workspace,
      attention: active.has("stalled.withBoss") ? { kind: "failed", text: `${name} ${cause}.`, options } : null,
    }),
};
