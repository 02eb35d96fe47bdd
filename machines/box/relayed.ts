import { setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

export interface RelayedContext {
  team: string;
  box: string;
  /** The box's id for it. */
  item: string;
  /** Who waits, and on which box. */
  name: string;
  workspace: string;
}

export type RelayedEvent = { type: "answered" | "dismissed" | "withdrawn" | "parted" };

export const relayedMachine = setup({
  types: {} as { context: RelayedContext; events: RelayedEvent; input: RelayedContext },
}).createMachine({
  id: "relayed",
  context: ({ input }) => input,
  initial: "open",
  states: {
    open: {
      description: "Waits in this computer's queue.",
      on: {
        answered: "closed.answered",
        dismissed: "closed.dismissed",
        withdrawn: "closed.withdrawn",
        parted: "closed.withdrawn",
      },
    },
    closed: {
      tags: "ended",
      initial: "withdrawn",
      states: {
        answered: { description: "The box takes the first answer that reaches it." },
        dismissed: {},
        withdrawn: { description: "Another answered, its asker went on, or this computer may no longer see it." },
      },
    },
  },
});

export const relayedKey = ({ box, item }: Pick<RelayedContext, "box" | "item">): string => `relayed:${box}:${item}`;
export const relayedFrom = (box: string): string => `relayed:${box}`;

/** A box's question or notice, on a computer that it was sent to. It is who waits in that computer's queue. */
export const relayedChart: Chart<RelayedContext, RelayedEvent, RuntimeEffect, RelayedContext> = {
  name: "relayed",
  machine: relayedMachine,
  bossEvents: {},
  describe: ({ context: { name, workspace } }) => described({ name, workspace }),
  keys: ({ context, active }) => (active.has("open") ? [relayedKey(context)] : []),
  groups: ({ context }) => [relayedFrom(context.box)],
  explain: explainNothing,
};
