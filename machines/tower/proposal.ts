import { emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";
import type { MemoryKind } from "./memory.ts";

export interface ProposalContext {
  tower: string;
  towerName: string;
  workspace: string;
  kind: MemoryKind;
}

/** `confirm` has no facts, since the boss sends it from any queue. The room for it was set aside when it was made. */
export type ProposalEvent = { type: "confirm" | "reject" };
export type ProposalEffect = RuntimeEffect | { type: "memory.keep" } | { type: "memory.drop" };

const proposalMachine = setup({
  types: {} as { context: ProposalContext; events: ProposalEvent; emitted: ProposalEffect; input: ProposalContext },
  actions: { keep: emit({ type: "memory.keep" }), drop: emit({ type: "memory.drop" }) },
}).createMachine({
  id: "memory-proposal",
  context: ({ input }) => input,
  initial: "proposed",
  states: {
    proposed: {
      description: "No run reads it until the boss confirms it.",
      on: { confirm: { target: "confirmed", actions: "keep" }, reject: { target: "rejected", actions: "drop" } },
    },
    confirmed: { tags: "ended" },
    rejected: { tags: "ended" },
  },
});

export const proposalChart: Chart<ProposalContext, ProposalEvent, ProposalEffect, ProposalContext> = {
  name: "memory-proposal",
  machine: proposalMachine,
  bossEvents: { confirm: "Keep it in the tower's memory", reject: "Drop it" },
  describe: ({ context: { tower, towerName, workspace, kind }, active }) =>
    described({
      kind: "memory",
      name: `memory of ${towerName}`,
      workspace,
      parent: tower,
      attention: active.has("proposed")
        ? {
            kind: "question",
            text: `${towerName} wants to remember a new ${kind}. See: sb memory -w ${towerName}`,
            options: [
              { label: "Confirm", event: "confirm" },
              { label: "Reject", event: "reject" },
            ],
          }
        : null,
    }),
  explain: explainNothing,
};
