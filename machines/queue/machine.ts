import { and, emit, or, setup, stateIn } from "xstate";
import type { RuntimeEffect } from "../chart.ts";
import { refuse } from "../refusal.ts";
import { type ItemKind, isOnlyNews, type Verdict } from "./item.ts";

/** What auto mode does: keep it for the boss, deny it, or let the asker go on while it is kept. */
export type AutoRule = "park" | "refuse" | "release";

export interface ItemContext {
  id: string;
  topic: string;
  /** Names the signal within its topic, so that a repeat finds this item. */
  key: string;
  actor: string | null;
  kind: ItemKind;
  since: number;
  takes: Verdict[];
  inAuto: AutoRule;
  raisedInAuto: boolean;
}

export type ItemEvent =
  | { type: "answer"; verdict: Verdict; facts: { isRepeat: boolean } }
  | { type: "towerReplied"; basis: string | null }
  | { type: "skip"; ms: number }
  | { type: "skipEnded" | "dismiss" | "withdraw" | "answeredInPane" | "askerLeft" | "askerReturned" }
  | { type: "auto.on" | "auto.off" };

export type ItemEffect = RuntimeEffect | { type: "boss.notify" } | { type: "asker.refuse" } | { type: "asker.release" };

const itemSetup = setup({
  types: {} as { context: ItemContext; events: ItemEvent; emitted: ItemEffect; input: ItemContext },
  guards: {
    bossIsIn: ({ context }) => !context.raisedInAuto,
    autoRefusesIt: ({ context }) => context.inAuto === "refuse",
    autoReleasesIt: ({ context }) => context.inAuto === "release",
    takesVerdict: ({ context, event }) => event.type === "answer" && context.takes.includes(event.verdict),
    isRepeat: ({ event }) => event.type === "answer" && event.facts.isRepeat,
    isOnlyNews: ({ context }) => isOnlyNews(context),
    isQuestion: ({ context }) => context.kind === "question",
    hasBasis: ({ event }) => event.type === "towerReplied" && event.basis !== null,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    notifyBoss: emit({ type: "boss.notify" }),
    refuseAsker: emit({ type: "asker.refuse" }),
    releaseAsker: emit({ type: "asker.release" }),
    armSkipTimer: emit(({ event }) => ({
      type: "timer.set" as const,
      name: "skip",
      ms: event.type === "skip" ? event.ms : 0,
      event: { type: "skipEnded" },
    })),
    clearSkipTimer: emit({ type: "timer.clear", name: "skip" }),
  },
}).extend({
  guards: {
    listensOnlyToPane: stateIn({ open: { asker: "inPane" } }),
    memoryCoversQuestion: and(["isQuestion", "hasBasis"]),
    blocksNobodyHere: or([
      "isOnlyNews",
      stateIn({ open: { asker: "released" } }),
      stateIn({ open: { asker: "inPane" } }),
    ]),
  },
});

const asker = itemSetup.createStateConfig({
  initial: "waiting",
  states: {
    waiting: {
      on: {
        "auto.on": [
          { guard: "autoRefusesIt", target: "#item.closed.refused" },
          { guard: "autoReleasesIt", target: "released" },
        ],
        askerLeft: "inPane",
      },
    },
    released: {
      description: "Auto mode told it to go on. An answer reaches it as a message.",
      entry: "releaseAsker",
      on: {
        towerReplied: { guard: "memoryCoversQuestion", target: "#item.closed.decided" },
      },
    },
    inPane: {
      description: "Its hook has gone, so only its own terminal can answer.",
      on: { askerReturned: "waiting" },
    },
  },
});

const place = itemSetup.createStateConfig({
  initial: "listed",
  on: { "auto.on": ".parked" },
  states: {
    listed: { entry: "notifyBoss", on: { skip: "skipped" } },
    skipped: {
      description: "Hidden for a while. It keeps its place.",
      entry: "armSkipTimer",
      exit: "clearSkipTimer",
      on: { skipEnded: "listed", skip: { target: "skipped", reenter: true } },
    },
    parked: { description: "Kept for the boss until auto mode ends.", on: { "auto.off": "listed" } },
  },
});

/** One request for the boss. The first answer closes it, and its id is never used for another. */
export const itemMachine = itemSetup.createMachine({
  id: "item",
  context: ({ input }) => input,
  initial: "raised",
  states: {
    raised: {
      always: [
        { guard: "bossIsIn", target: "open" },
        { guard: "autoRefusesIt", target: "closed.refused" },
        { guard: "autoReleasesIt", target: ["open.place.parked", "open.asker.released"] },
        { target: "open.place.parked" },
      ],
    },
    open: {
      type: "parallel",
      // The asker comes first, so that being refused goes before being parked.
      states: { asker, place },
      on: {
        answer: [
          { guard: "listensOnlyToPane", actions: refuse("answer-in-pane") },
          { guard: "takesVerdict", target: "closed.answered" },
          { actions: refuse("wrong-answer") },
        ],
        dismiss: [{ guard: "blocksNobodyHere", target: "closed.dismissed" }, { actions: refuse("still-blocks") }],
        answeredInPane: "closed.answeredInPane",
        withdraw: "closed.withdrawn",
      },
    },
    closed: {
      tags: "ended",
      initial: "withdrawn",
      on: { answer: { actions: refuse("stale") }, skip: { actions: refuse("stale") } },
      states: {
        answered: { on: { answer: { guard: "isRepeat" } } },
        answeredInPane: {},
        decided: { description: "In auto mode, by its tower, from memory." },
        refused: { description: "Denied by auto mode.", entry: "refuseAsker" },
        dismissed: { description: "The same signal does not raise it again.", on: { withdraw: "withdrawn" } },
        withdrawn: { description: "Its asker went on, or ended." },
      },
    },
  },
});
