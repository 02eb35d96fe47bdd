import { assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";
import { timeOfDay } from "../words.ts";

export interface LimitInput {
  agent: string;
  name: string;
  workspace: string | null;
  provider: string;
  waitMs: number;
  /** When it tries again. */
  until: number;
}

export interface LimitContext extends LimitInput {
  hits: number;
}

export type LimitEvent =
  { type: "hit"; waitMs: number; until: number } | { type: "due" | "retry" | "prompted" | "answered" | "agentStopped" };

/** A pi goes on by itself once it is no longer held. Claude Code has ended its turn. */
export type LimitEffect = RuntimeEffect | { type: "agent.wake" };

/** With the usual backoff, about five hours: the length of a subscription's window. */
const patientHits = 15;

export const limitWords = ({ provider, until }: LimitContext): string =>
  `waits out a limit of ${provider}, until ${timeOfDay(until)}`;

const limitMachine = setup({
  types: {} as { context: LimitContext; events: LimitEvent; emitted: LimitEffect; input: LimitInput },
  actions: {
    noteHit: assign(({ context, event }) =>
      event.type === "hit" ? { hits: context.hits + 1, waitMs: event.waitMs, until: event.until } : {},
    ),
    armTimer: emit(({ context }) => ({
      type: "timer.set" as const,
      name: "lift",
      ms: context.waitMs,
      event: { type: "due" },
    })),
    wakeAgent: emit({ type: "agent.wake" }),
    clearTimer: emit({ type: "timer.clear", name: "lift" }),
  },
}).createMachine({
  id: "limit",
  context: ({ input }) => ({ ...input, hits: 1 }),
  initial: "limited",
  states: {
    limited: {
      description: "Its agent waits until the limit should have lifted.",
      entry: "armTimer",
      exit: "clearTimer",
      on: {
        due: { target: "retrying", actions: "wakeAgent" },
        retry: { target: "retrying", actions: "wakeAgent" },
        prompted: "retrying",
        answered: "lifted",
        agentStopped: "dropped",
      },
    },
    retrying: { on: { hit: { target: "limited", actions: "noteHit" }, answered: "lifted", agentStopped: "dropped" } },
    lifted: { tags: "ended" },
    dropped: { tags: "ended", description: "Its agent was stopped, or ended." },
  },
});

export const limitChart: Chart<LimitContext, LimitEvent, LimitEffect, LimitInput> = {
  name: "limit",
  machine: limitMachine,
  bossEvents: { retry: "Try again now" },
  explain: explainNothing,
  describe({ context, active }) {
    const { agent, name, workspace, provider, hits } = context;
    const text = `${name} has met a limit of ${provider} ${hits} times in a row, and goes on trying.`;
    const isLasting = active.has("limited") && hits >= patientHits;
    return described({
      name: `usage limit of ${name}`,
      task: limitWords(context),
      parent: agent,
      workspace,
      attention: isLasting ? { kind: "failed", text, options: [{ label: "Try now", event: "retry" }] } : null,
    });
  },
};
