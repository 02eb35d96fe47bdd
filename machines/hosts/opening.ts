import { assertEvent, assign, emit, setup } from "xstate";
import type { PresenceEvent } from "../agent.ts";
import type { Attention, Chart, ChartState, JobFailed, ProcessId, RuntimeEffect } from "../chart.ts";
import { described } from "../describe.ts";
import { refuse } from "../refusal.ts";
import type { Duty } from "../session/types.ts";
import type { PaneRef } from "./pane.ts";

export interface OpeningInput {
  id: string;
  workspace: string;
  label: string;
  /** Null opens a member, or leaves a resumed session its role. */
  duty: Duty | null;
  /** The tower that asked, or null for the boss. */
  opener: string | null;
  /** Whose request it is, for the tower's limit. */
  sender: string | null;
  cwd: string;
  model: string | null;
  transcript: string;
  /** The session that it brings back. */
  resumes: string | null;
  /** The tab to join, if that is still there. */
  tab: string | null;
  headless: boolean;
  /** On a box, the policy has allowed it and says whether to trust its folder: no limit applies, and nobody is asked. */
  byPolicy: { trusted: boolean } | null;
}

export interface OpeningContext extends OpeningInput {
  trusted: boolean | null;
  process: ProcessId | null;
  pane: PaneRef | null;
  /** The tab that was made for it, and so may be relabelled. */
  ownTab: string | null;
  session: string | null;
  /** The step that failed, and why. */
  failure: string | null;
}

/** The labels of the mains that count against each limit, and the project's integrator. */
export interface OpeningRoom {
  ofTower: string[];
  perTower: number;
  ofSender: string[];
  perSender: number;
  integrator: string | null;
  /** A box's tower asks, and not in a conversation with the boss. */
  isUnattended: boolean;
}

/** What pi would make of a folder: its own records decide, an inherited answer does, or somebody must be asked. */
export type FolderTrust = "settled" | "trusted" | "untrusted" | "unasked";

export type OpeningEvent =
  | PresenceEvent
  | JobFailed
  | { type: "admit"; facts: OpeningRoom }
  | { type: "checked"; trust: FolderTrust }
  | { type: "trust" | "distrust" | "cancel" | "startTimedOut" | "sessionEnded" }
  | { type: "started"; process: ProcessId; pane: PaneRef | null; ownTab: string | null }
  | { type: "joined"; session: string; ownTab: string | null }
  | { type: "renamed"; name: string }
  | { type: "cleared"; errors: string };

export type OpeningEffect =
  | RuntimeEffect
  | { type: "folder.check" }
  | { type: "trust.remember" }
  | { type: "pi.start" }
  | { type: "request.handOver" }
  | { type: "tab.label" }
  | { type: "remains.clear" };

export const cancelled = "it was cancelled";
const startTimeoutMs = 60_000;

function failureOf(event: OpeningEvent): string {
  if (event.type === "job.failed")
    return `${event.job === "folder.check" ? "checking the folder" : "starting pi"} failed: ${event.reason}`;
  if (event.type === "startTimedOut") return `joining failed: pi did not connect within ${startTimeoutMs / 1000} s`;
  return event.type === "died" ? "joining failed: pi ended before it connected" : cancelled;
}

/** It was called off while its pi was being started. */
const clearLateStart = { actions: ["noteStart", "clearRemains"] } as const;

const openingMachine = setup({
  types: {} as { context: OpeningContext; events: OpeningEvent; emitted: OpeningEffect; input: OpeningInput },
  guards: {
    projectHasIntegrator: ({ context, event }) =>
      event.type === "admit" && context.duty === "integrator" && event.facts.integrator !== null,
    // Such a main would have no controller, take no slot, and outlast the one whose unit asked for it.
    boxHasNoDispatch: ({ event }) => event.type === "admit" && event.facts.isUnattended,
    isExempt: ({ context }) => context.opener === null || context.resumes !== null || context.duty === "integrator",
    isByPolicy: ({ context }) => Boolean(context.byPolicy),
    senderIsAtLimit: ({ event }) => event.type === "admit" && event.facts.ofSender.length >= event.facts.perSender,
    towerIsAtLimit: ({ event }) => event.type === "admit" && event.facts.ofTower.length >= event.facts.perTower,
    nobodyWasAsked: ({ event }) => event.type === "checked" && event.trust === "unasked",
    ownsTab: ({ context }) => context.ownTab !== null,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    checkFolder: emit({ type: "folder.check" }),
    rememberTrust: emit({ type: "trust.remember" }),
    startPi: emit({ type: "pi.start" }),
    handOverRequest: emit({ type: "request.handOver" }),
    labelTab: emit({ type: "tab.label" }),
    clearRemains: emit({ type: "remains.clear" }),
    armStartTimer: emit({ type: "timer.set", name: "start", ms: startTimeoutMs, event: { type: "startTimedOut" } }),
    clearStartTimer: emit({ type: "timer.clear", name: "start" }),
    noteTrust: assign(({ event }) => {
      if (event.type !== "checked") return { trusted: event.type === "trust" };
      return { trusted: event.trust === "settled" ? null : event.trust === "trusted" };
    }),
    noteStart: assign(({ context, event }) => {
      assertEvent(event, "started");
      return { process: event.process, pane: event.pane, ownTab: context.ownTab ?? event.ownTab };
    }),
    noteSession: assign(({ context, event }) => {
      assertEvent(event, "joined");
      return { session: event.session, ownTab: event.ownTab ?? context.ownTab };
    }),
    noteLabel: assign({ label: ({ context, event }) => (event.type === "renamed" ? event.name : context.label) }),
    noteFailure: assign({ failure: ({ event }) => failureOf(event) }),
    noteErrors: assign({
      failure: ({ context, event }) =>
        [context.failure, event.type === "cleared" && event.errors].filter(Boolean).join(": "),
    }),
  },
}).createMachine({
  id: "opening",
  context: ({ input }) => ({
    ...input,
    trusted: input.byPolicy?.trusted ?? null,
    process: null,
    pane: null,
    ownTab: null,
    session: null,
    failure: null,
  }),
  initial: "requested",
  // A quick pi joins before its start is recorded.
  on: { started: { actions: "noteStart" } },
  states: {
    requested: {
      on: {
        admit: [
          { guard: "boxHasNoDispatch", target: "ended.refused", actions: refuse("is-box") },
          { guard: "projectHasIntegrator", target: "ended.refused", actions: refuse("project-has-integrator") },
          { guard: "isByPolicy", target: "underWay.starting" },
          { guard: "isExempt", target: "underWay" },
          { guard: "senderIsAtLimit", target: "ended.refused", actions: refuse("sender-limit") },
          { guard: "towerIsAtLimit", target: "ended.refused", actions: refuse("tower-limit") },
          { target: "underWay" },
        ],
      },
    },
    underWay: {
      initial: "checking",
      on: {
        "job.failed": { target: "clearing", actions: "noteFailure" },
        cancel: { target: "clearing", actions: "noteFailure" },
      },
      states: {
        checking: {
          description: "Its folder's settings file and trust are being read.",
          entry: "checkFolder",
          on: {
            checked: [
              { guard: "nobodyWasAsked", target: "askingTrust" },
              { target: "starting", actions: "noteTrust" },
            ],
          },
        },
        askingTrust: {
          description: "pi would ask whether to trust the folder, so the boss is asked first.",
          on: {
            trust: { target: "starting", actions: ["noteTrust", "rememberTrust"] },
            distrust: { target: "starting", actions: "noteTrust" },
          },
        },
        starting: {
          entry: ["startPi", "armStartTimer"],
          exit: "clearStartTimer",
          on: {
            joined: { target: "#opening.open", actions: ["noteSession", "handOverRequest"] },
            died: { target: "#opening.clearing", actions: "noteFailure" },
            startTimedOut: { target: "#opening.clearing", actions: "noteFailure" },
          },
        },
      },
    },
    open: {
      description: "Its session is in the net.",
      on: {
        renamed: [{ guard: "ownsTab", actions: ["noteLabel", "labelTab"] }, { actions: "noteLabel" }],
        sessionEnded: "ended.closed",
      },
    },
    clearing: {
      description: "What was started is being removed.",
      entry: "clearRemains",
      on: {
        cleared: { target: "ended.failed", actions: "noteErrors" },
        "job.failed": "ended.failed",
        started: clearLateStart,
      },
    },
    ended: {
      tags: "ended",
      initial: "closed",
      states: { closed: {}, failed: { on: { started: clearLateStart } }, refused: {} },
    },
  },
});

/** Held by the opening of a session for as long as that runs. */
export const openedKey = (session: string): string => `opened:${session}`;

function attentionOf({ active, context }: ChartState<OpeningContext>): Attention | null {
  if (!active.has("underWay.askingTrust")) return null;
  return {
    kind: "permission",
    text: `Trust ${context.cwd}? To open ${context.label}, pi would load its .pi settings and run its extensions.`,
    options: [
      { label: "Trust", event: "trust" },
      { label: "Open it untrusted", event: "distrust" },
      { label: "Do not open", event: "cancel" },
    ],
  };
}

export const openingChart: Chart<OpeningContext, OpeningEvent, OpeningEffect, OpeningInput> = {
  name: "opening",
  machine: openingMachine,
  bossEvents: {
    trust: "Trust its folder, now and for later openings",
    distrust: "Open it without its folder's settings and extensions",
    cancel: "Do not open it",
  },
  describe: (state) =>
    described({
      kind: state.context.duty,
      name: `opening ${state.context.label}`,
      workspace: state.context.workspace,
      parent: state.context.opener,
      task: state.context.failure,
      process: state.active.has("underWay.starting") ? state.context.process : null,
      attention: attentionOf(state),
    }),
  keys: ({ active, context }) => (active.has("open") && context.session ? [openedKey(context.session)] : []),
  explain(code, _, event) {
    assertEvent(event, "admit");
    const { ofSender, ofTower, integrator } = event.facts;
    if (code === "is-box") return "on a box, a main is opened only for a dispatch. Answer with tower_reply.";
    if (code === "project-has-integrator")
      return `${integrator} is already this project's integrator. Send it the request.`;
    const [cause, held] =
      code === "sender-limit"
        ? ["this sender is at its limit of opened mains (openedMains.perSender)", ofSender]
        : ["this tower is at its limit of opened mains (openedMains.perTower)", ofTower];
    return `${cause}: ${held.join(", ") || "none is allowed"}. Send the request to a main, or close one with boss_close_main.`;
  },
};
