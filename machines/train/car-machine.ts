import { assertEvent, assign, emit, setup } from "xstate";
import type { RuntimeEffect } from "../chart.ts";
import { refuse } from "../refusal.ts";
import type { Drop, DropCause } from "./types.ts";

export interface CarInput {
  /** Its place in its repository's queue. */
  number: number;
  repository: string;
  workspace: string;
  branch: string;
  head: string;
  author: string | null;
  after: readonly string[];
  /** Heads in its history that have landed squashed. It is merged from them. */
  squashed: readonly string[];
  /** Where its history met the base's when it was queued. */
  forks: readonly string[];
  /** The largest train that it may ride on. */
  company: number | null;
  needsReview: boolean;
}

export interface CarContext extends CarInput {
  approved: boolean;
  train: string | null;
  reason: string | null;
  cause: DropCause | null;
  log: string | null;
  commit: string | null;
  /** It was the boss who dropped it. */
  byBoss?: boolean;
  failedHosted?: boolean;
}

export type CarEvent =
  | { type: "board"; train: string }
  | { type: "alight"; company?: number; failedHosted?: boolean }
  | { type: "dependOn"; after: readonly string[] }
  | { type: "hold" | "askBoss" | "reviewFailed" | "withdraw"; reason: string }
  | { type: "release" | "allow" | "deny" | "reviewed" | "unheard" | "dismiss" }
  | ({ type: "drop" } & Drop)
  | { type: "land"; commit: string };

export type CarEffect = RuntimeEffect | { type: "outcome.tell" };

const goOn = { target: "#car.queued.waiting", actions: "clearReason" } as const;

export const carMachine = setup({
  types: {} as { context: CarContext; events: CarEvent; emitted: CarEffect; input: CarInput },
  guards: { isNewsToTheBoss: ({ context }) => !context.byBoss },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    tellOutcome: emit({ type: "outcome.tell" }),
    noteTrain: assign(({ event }) => {
      assertEvent(event, "board");
      return { train: event.train };
    }),
    noteCompany: assign(({ event }) => (event.type === "alight" && event.company ? { company: event.company } : {})),
    noteHostedFailure: assign(({ event }) =>
      event.type === "alight" && event.failedHosted ? { failedHosted: true } : {},
    ),
    noteDependencies: assign(({ event }) => {
      assertEvent(event, "dependOn");
      return { after: event.after };
    }),
    noteReason: assign({ reason: ({ event }) => ("reason" in event ? event.reason : null) }),
    clearReason: assign({ reason: null }),
    noteDrop: assign(({ event }) =>
      event.type === "drop"
        ? { cause: event.cause, reason: event.reason, log: event.log ?? null, byBoss: event.byBoss }
        : { cause: "returned" as const, reason: "the boss refused it.", byBoss: true },
    ),
    noteCommit: assign(({ event }) => {
      assertEvent(event, "land");
      return { commit: event.commit };
    }),
    noteApproval: assign({ approved: true }),
    noteReview: assign({ needsReview: false }),
  },
}).createMachine({
  id: "car",
  context: ({ input }) => ({
    ...input,
    approved: false,
    train: null,
    reason: null,
    cause: null,
    log: null,
    commit: null,
  }),
  initial: "queued",
  states: {
    queued: {
      initial: "waiting",
      on: {
        dependOn: { actions: "noteDependencies" },
        release: { actions: refuse("not-held") },
        hold: { target: ".held.byRequest", actions: "noteReason" },
        drop: { target: "dropped", actions: "noteDrop" },
        withdraw: { target: "withdrawn", actions: "noteReason" },
      },
      states: {
        waiting: { on: { board: { target: "riding", actions: "noteTrain" } } },
        riding: {
          on: {
            land: { target: "#car.landed", actions: "noteCommit" },
            alight: { target: "waiting", actions: ["noteCompany", "noteHostedFailure"] },
            reviewed: { actions: "noteReview" },
            askBoss: { target: "held.changesRules", actions: "noteReason" },
            reviewFailed: { target: "held.unreviewed", actions: "noteReason" },
          },
        },
        held: {
          initial: "byRequest",
          on: { deny: { target: "#car.dropped", actions: "noteDrop" }, hold: { actions: refuse("held") } },
          states: {
            byRequest: { on: { release: goOn, allow: goOn } },
            unreviewed: {
              description: "Its reviewer gave no answer. Released, it rides without a review.",
              exit: "noteReview",
              on: { release: goOn, allow: goOn },
            },
            changesRules: {
              description: "It passed, but would change the rules that judge later cars.",
              on: {
                allow: { ...goOn, actions: ["clearReason", "noteApproval"] },
                release: { actions: refuse("boss-only") },
              },
            },
          },
        },
      },
    },
    landed: { tags: "ended", entry: "tellOutcome" },
    withdrawn: { tags: "ended", entry: "tellOutcome" },
    dropped: {
      initial: "told",
      entry: "tellOutcome",
      states: {
        told: { tags: "ended", on: { unheard: { guard: "isNewsToTheBoss", target: "unheard" } } },
        unheard: {
          description: "No author or tower is there to hear of it, so the boss does.",
          on: { dismiss: "told" },
        },
      },
    },
  },
});
