import { emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

export interface BreakerContext {
  kind: "loop" | "storm";
  /** Those that it holds. In a storm, their subagents are held too. */
  agents: string[];
  workspace: string | null;
  /** What was counted, in words. */
  cause: string;
}

export type BreakerEvent = { type: "continue" | "stop" | "agentEnded" };
export type BreakerEffect = RuntimeEffect | { type: "agents.interrupt" };

const breakerMachine = setup({
  types: {} as { context: BreakerContext; events: BreakerEvent; emitted: BreakerEffect; input: BreakerContext },
  guards: { isLoop: ({ context }) => context.kind === "loop" },
  actions: { interruptAgents: emit({ type: "agents.interrupt" }) },
}).createMachine({
  id: "breaker",
  context: ({ input }) => input,
  initial: "tripped",
  states: {
    tripped: {
      description: "Its agents wait at their next turn.",
      on: {
        continue: "reset",
        stop: { target: "stopped", actions: "interruptAgents" },
        agentEnded: { guard: "isLoop", target: "reset" },
      },
    },
    reset: { tags: "ended" },
    stopped: { tags: "ended" },
  },
});

const options = [
  { label: "Let them continue", event: "continue" },
  { label: "Stop them", event: "stop" },
];

export const breakerChart: Chart<BreakerContext, BreakerEvent, BreakerEffect, BreakerContext> = {
  name: "breaker",
  machine: breakerMachine,
  bossEvents: { continue: "Let its agents continue, and count afresh", stop: "Interrupt its agents" },
  explain: explainNothing,
  describe: ({ context: { kind, workspace, cause }, active }) =>
    described({
      name: kind === "loop" ? "message loop" : "spawn storm",
      kind,
      task: cause,
      workspace,
      attention: active.has("tripped") ? { kind: "question", text: `${cause}. They wait.`, options } : null,
    }),
};
