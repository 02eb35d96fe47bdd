import { assertEvent, assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described } from "../describe.ts";
import { refuse } from "../refusal.ts";

export interface OperateInput {
  team: string;
  /** The controller. */
  device: string;
  name: string;
}

export interface OperateContext extends OperateInput {
  /** What the policy granted when the session opened. */
  rights: string | null;
}

/** The policy and the roster, as they are at this moment. */
export interface Standing {
  /** Why this device may not operate the box. */
  barred: string | null;
  isMember: boolean;
  rights: string | null;
}

/** `look` only reads, `watch` opens a stream of an agent's text, and `act` changes something. */
export type RequestKind = "look" | "watch" | "act";

export interface RequestFacts extends Standing {
  /** Null for what a box does for no operator. */
  kind: RequestKind | null;
  /** The right that it needs, and that the policy does not grant. */
  lacks: "sight" | "control" | "admin" | null;
  /** What it would say to its target. */
  text: string | null;
  isTower: boolean;
}

export type OperateEvent =
  | { type: "admit" | "check"; facts: Standing }
  | { type: "request"; command: string; target: string | null; facts: RequestFacts }
  | { type: "hangUp" | "lost" | "cutOff" };

export type OperateEffect = RuntimeEffect | { type: "session.end" };

/** As a terminal would read it: without what cannot be seen, and with full-width forms as plain ones. */
function startOf(event: OperateEvent): string {
  const text = (event.type === "request" && event.facts.text) || "";
  return text
    .replace(/^[\s\p{C}]+/u, "")
    .slice(0, 200)
    .normalize("NFKC");
}

const whileGranted = [
  { guard: "isRemoved", target: "ended.removed", actions: refuse("barred") },
  { guard: "policyForbids", target: "ended.revoked", actions: refuse("barred") },
  { guard: "rightsChanged", target: "ended.rightsChanged", actions: refuse("rights-changed") },
] as const;

export const operateMachine = setup({
  types: {} as { context: OperateContext; events: OperateEvent; emitted: OperateEffect; input: OperateInput },
  guards: {
    isRemoved: ({ event }) => "facts" in event && !event.facts.isMember,
    policyForbids: ({ event }) => "facts" in event && event.facts.barred !== null,
    rightsChanged: ({ context, event }) => "facts" in event && event.facts.rights !== context.rights,
    isNotOffered: ({ event }) => event.type === "request" && event.facts.kind === null,
    needsAdmin: ({ event }) => event.type === "request" && event.facts.lacks === "admin",
    isOutOfReach: ({ event }) => event.type === "request" && event.facts.lacks !== null,
    isShellLine: ({ event }) => startOf(event).startsWith("!"),
    // A path has a second slash in its first word, and a command has none.
    isSlashCommand: ({ event }) => /^\/[^\s/]*(\s|$)/.test(startOf(event)),
    ordersTower: ({ event }) => event.type === "request" && event.facts.text !== null && event.facts.isTower,
    isAudited: ({ event }) => event.type === "request" && event.facts.kind !== "look",
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    endSession: emit({ type: "session.end" }),
    noteRights: assign(({ event }) => {
      assertEvent(event, "admit");
      return { rights: event.facts.rights };
    }),
  },
}).createMachine({
  id: "operate",
  context: ({ input }) => ({ ...input, rights: null }),
  initial: "called",
  states: {
    called: {
      on: {
        admit: [
          { guard: "policyForbids", target: "ended.refused", actions: refuse("barred") },
          { target: "open", actions: "noteRights" },
        ],
      },
    },
    open: {
      description: "Each request and each frame is judged by the policy as it is then. A plain read leaves no row.",
      on: {
        check: whileGranted,
        request: [
          ...whileGranted,
          { guard: "isNotOffered", actions: refuse("not-offered") },
          { guard: "needsAdmin", actions: refuse("not-admin") },
          { guard: "isOutOfReach", actions: refuse("not-yours") },
          { guard: "isShellLine", actions: refuse("no-shell") },
          { guard: "isSlashCommand", actions: refuse("no-commands") },
          { guard: "ordersTower", actions: refuse("dispatch-instead") },
          { guard: "isAudited", actions: [] },
        ],
        hangUp: "ended.closed",
        lost: "ended.lost",
        cutOff: "ended.cutOff",
      },
    },
    ended: {
      tags: "ended",
      initial: "closed",
      entry: "endSession",
      states: { closed: {}, lost: {}, cutOff: {}, refused: {}, revoked: {}, rightsChanged: {}, removed: {} },
    },
  },
});

const explanations: Readonly<Record<string, string>> = {
  "rights-changed": "the box's policy for this computer has changed, so that session is over. Try again.",
  "not-offered":
    "an operator can watch an agent, type to it, interrupt it, answer it and stop a main. The box's secrets, settings and server are out of reach.",
  "not-yours": "the box's policy lets this computer reach nothing of that name. See what it may: sb operate",
  "not-admin": "only an admin of the team may read that.",
  "no-shell": "operating gives no shell, so a line that starts with ! is refused. Say in words what you want done.",
  "no-commands": "an operator cannot run /boss or any other slash command. Say in words what you want done.",
  "dispatch-instead": "a box's tower takes work only by dispatch. Use: sb link dispatch",
};

/** One controller's session, on the box. Its keys are in memory only, so it does not outlive the server. */
export const operateSessionChart: Chart<OperateContext, OperateEvent, OperateEffect, OperateInput> = {
  name: "operate-session",
  machine: operateMachine,
  bossEvents: { cutOff: "End this session. The policy says whether its controller may open another" },
  describe: ({ context: { name } }) => described({ name: `operator ${name}` }),
  explain: (code, _, event) => explanations[code] ?? ("facts" in event ? (event.facts.barred ?? code) : code),
};
