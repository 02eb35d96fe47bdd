import { assign, emit, setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described } from "../describe.ts";
import { oneLine } from "../one-line.ts";
import { refuse } from "../refusal.ts";
import { foldersOf, listResources, type Resource } from "./resource.ts";

export interface ClaimInput {
  id: string;
  /** An actor's id, or `boss`. */
  holder: string;
  workspace: string | null;
  /** Granted all together, or not at all. */
  resources: Resource[];
  /** Its place in the line. The clock cannot give that: two waiters that changed places would wait for each other. */
  turn: number;
}

export interface ClaimContext extends ClaimInput {
  /** The holders that it waits for. */
  waitsFor: string[];
}

export type ClaimEvent =
  /** `cycle` names the agents around a ring of waiters that this claim would close. */
  | { type: "check"; waitsFor: string[]; facts: { cycle: string[] | null } }
  | { type: "release"; resources: Resource[] }
  | { type: "holderEnded" | "revoke" };

export type ClaimEffect = RuntimeEffect | { type: "holder.tell"; news: "granted" | "refused" | "revoked" };

const remaining = (context: ClaimContext, event: ClaimEvent): Resource[] =>
  event.type === "release" ? context.resources.filter((resource) => !event.resources.includes(resource)) : [];

const tellHolder = <const News extends string>(news: News): { type: "tellHolder"; params: { news: News } } => ({
  type: "tellHolder",
  params: { news },
});

export const claimMachine = setup({
  types: {} as { context: ClaimContext; events: ClaimEvent; emitted: ClaimEffect; input: ClaimInput },
  guards: {
    isFree: ({ event }) => event.type === "check" && event.waitsFor.length === 0,
    closesCycle: ({ event }) => event.type === "check" && event.facts.cycle !== null,
    waitsForOthers: ({ context, event }) => event.type === "check" && event.waitsFor.join() !== context.waitsFor.join(),
    keepsSome: ({ context, event }) => remaining(context, event).length > 0,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    tellHolder: emit((_, params: { news: "granted" | "refused" | "revoked" }) => ({
      type: "holder.tell" as const,
      ...params,
    })),
    noteBlockers: assign({ waitsFor: ({ event }) => (event.type === "check" ? event.waitsFor : []) }),
    dropReleased: assign({ resources: ({ context, event }) => remaining(context, event) }),
  },
}).createMachine({
  id: "claim",
  context: ({ input }) => ({ ...input, waitsFor: [] }),
  initial: "open",
  states: {
    open: {
      initial: "asked",
      on: {
        release: [{ guard: "keepsSome", actions: "dropReleased" }, { target: "ended.released" }],
        holderEnded: "ended.released",
        revoke: { target: "ended.revoked", actions: tellHolder("revoked") },
      },
      states: {
        asked: {
          on: {
            check: [
              { guard: "isFree", target: "held" },
              { guard: "closesCycle", target: "#claim.ended.refused", actions: refuse("claim-cycle") },
              { target: "waiting", actions: "noteBlockers" },
            ],
          },
        },
        waiting: {
          description: "Another agent holds some of it, or asked first.",
          on: {
            check: [
              { guard: "isFree", target: "held", actions: ["noteBlockers", tellHolder("granted")] },
              {
                guard: "closesCycle",
                target: "#claim.ended.refused",
                actions: [refuse("claim-cycle"), tellHolder("refused")],
              },
              { guard: "waitsForOthers", actions: "noteBlockers" },
            ],
          },
        },
        held: {},
      },
    },
    ended: { tags: "ended", initial: "released", states: { released: {}, revoked: {}, refused: {} } },
  },
});

/** Indexes of open claims, so that finding a clash costs a path's depth and not the number of claims. */
export const claimGroup = {
  of: (holder: string): string => `claims-of:${holder}`,
  on: (resource: Resource): string => `claims-on:${resource}`,
  below: (folder: Resource): string => `claims-below:${folder}`,
  waiting: "claims-waiting",
};

export const claimChart: Chart<ClaimContext, ClaimEvent, ClaimEffect, ClaimInput> = {
  name: "claim",
  machine: claimMachine,
  bossEvents: { revoke: "Take it from its holder" },
  describe: ({ context: { id, resources, workspace } }) =>
    described({ name: id, workspace, task: oneLine(listResources(resources, workspace)) }),
  groups: ({ context: { holder, resources }, active }) => [
    claimGroup.of(holder),
    ...resources.map(claimGroup.on),
    ...[...new Set(resources.flatMap(foldersOf))].map(claimGroup.below),
    ...(active.has("open.waiting") ? [claimGroup.waiting] : []),
  ],
  explain(_code, { context }, event) {
    const ring = (event.type === "check" && event.facts.cycle?.join(" → ")) || "";
    const wanted = listResources(context.resources, context.workspace);
    return `waiting for ${wanted} would be a deadlock (${ring}). Release what you hold, then claim all that you need in one call.`;
  },
};
