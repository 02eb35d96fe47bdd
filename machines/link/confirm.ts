import { emit, setup } from "xstate";
import type { Chart, JobFailed, RuntimeEffect } from "../chart.ts";
import { described } from "../describe.ts";
import { refuse } from "../refusal.ts";
import type { Trust } from "./trust.ts";
import type { ConfirmKind } from "./views.ts";

const openPerAgent = 5;

/** The arguments lie apart, since they are an agent's text. */
export interface ConfirmContext {
  kind: ConfirmKind;
  /** The ally run or the agent that waits. */
  parent: string | null;
  from: string;
  /** A tool's name, or a link action. */
  act: string;
  ms: number;
}

export type ConfirmEvent =
  | JobFailed
  | { type: "submit"; facts: { isBox: boolean; waiting: number } }
  | { type: "allow" | "deny" | "timedOut" | "withdraw" | "used" }
  | { type: "peerAnswer"; allow: boolean; facts: { trust: Trust } };

export type ConfirmEffect = RuntimeEffect | { type: "act.perform" } | { type: "confirm.close" };

export const confirmMachine = setup({
  types: {} as { context: ConfirmContext; events: ConfirmEvent; emitted: ConfirmEffect; input: ConfirmContext },
  guards: {
    peerMayNotAnswer: ({ event }) => event.type === "peerAnswer" && event.facts.trust === "reply",
    peerAllows: ({ event }) => event.type === "peerAnswer" && event.allow,
    isRequest: ({ context }) => context.kind === "request",
    isOnBox: ({ event }) => event.type === "submit" && event.facts.isBox,
    tooManyWait: ({ event }) => event.type === "submit" && event.facts.waiting >= openPerAgent,
    isToolCall: ({ context }) => context.kind !== "request",
    isForwarded: ({ context }) => context.kind === "forwarded",
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    armExpiry: emit(({ context: { ms } }) => ({
      type: "timer.set" as const,
      name: "expiry",
      ms,
      event: { type: "timedOut" },
    })),
    clearExpiry: emit({ type: "timer.clear", name: "expiry" }),
    performAct: emit({ type: "act.perform" }),
    closeConfirm: emit({ type: "confirm.close" }),
  },
}).createMachine({
  id: "confirm",
  context: ({ input }) => input,
  initial: "drafted",
  on: { allow: { actions: refuse("stale") }, deny: { actions: refuse("stale") } },
  states: {
    drafted: {
      description: "An agent's request is judged before the boss sees it.",
      always: { guard: "isToolCall", target: "open" },
      on: {
        submit: [
          { guard: "isOnBox", target: "ended.refused", actions: refuse("is-box") },
          { guard: "tooManyWait", target: "ended.refused", actions: refuse("too-many-requests") },
          { target: "open" },
        ],
      },
    },
    open: {
      entry: "armExpiry",
      exit: "clearExpiry",
      on: {
        allow: [
          { guard: "isRequest", target: "performing" },
          { guard: "isForwarded", target: "ended.allowed" },
          { target: "granted" },
        ],
        deny: "ended.denied",
        peerAnswer: [
          { guard: "peerMayNotAnswer", actions: refuse("not-trusted") },
          { guard: "peerAllows", target: "granted" },
          { target: "ended.denied" },
        ],
        timedOut: "ended.expired",
        withdraw: "ended.withdrawn",
      },
    },
    granted: {
      description: "Holds for the one call that asked.",
      on: { used: "ended.allowed", withdraw: "ended.withdrawn" },
    },
    performing: { entry: "performAct", on: { used: "ended.allowed", "job.failed": "ended.failed" } },
    ended: {
      tags: "ended",
      initial: "allowed",
      entry: "closeConfirm",
      states: { allowed: {}, denied: {}, expired: {}, withdrawn: {}, failed: {}, refused: {} },
    },
  },
});

const headings: Readonly<Record<ConfirmKind, (from: string, act: string) => string>> = {
  call: (from, act) => `A run for teammate ${from} wants to call ${act} on this computer`,
  forwarded: (from, act) => `The run that your message started on ${from} wants to call ${act} there`,
  request: (from, act) => `${from} asks for sb link ${act}`,
};

export const confirmHeading = ({ kind, from, act }: ConfirmContext): string => headings[kind](from, act);

const options = [
  { label: "Allow", event: "allow" },
  { label: "Deny", event: "deny" },
];

const explanations: Readonly<Record<string, string>> = {
  stale: "that confirm was answered already, or has run out.",
  "not-trusted": "that device may not answer confirms here.",
  "is-box": "link_request is off on a box. Go on without it.",
  "too-many-requests": `${openPerAgent} of your requests already wait for the boss.`,
};

export const confirmChart: Chart<ConfirmContext, ConfirmEvent, ConfirmEffect, ConfirmContext> = {
  name: "link-confirm",
  machine: confirmMachine,
  bossEvents: { allow: "Allow it, this once", deny: "Deny it" },
  describe: ({ context, active }) =>
    described({
      name: `confirm for ${context.from}`,
      kind: context.kind,
      parent: context.parent,
      attention: active.has("open") ? { kind: "permission", text: confirmHeading(context), options } : null,
    }),
  explain: (code) => explanations[code] ?? code,
};
