import { assertEvent, assign, emit, setup, stateIn } from "xstate";
import type { Chart, ChartState, RuntimeEffect } from "../chart.ts";
import { described, dismissal } from "../describe.ts";
import { refuse } from "../refusal.ts";
import { allyRuns } from "./limits.ts";
import { type Trust, trustLevels } from "./trust.ts";

export interface TeammateInput {
  device: string;
  name: string;
}

export interface TeammateContext extends TeammateInput {
  /** When its runs of the last hour began. */
  starts: readonly number[];
}

export type TeammateEvent =
  | { type: "met"; name: string }
  | { type: "trust"; level: Trust; facts: { isBox: boolean } }
  | { type: "due"; facts: { now: number; runsPerHour: number } }
  | { type: "runEnded" | "rested" | "news" | "dismiss" | "parted" };

export type TeammateEffect = RuntimeEffect | { type: "run.start" } | { type: "letters.look" } | { type: "rest.tell" };

const recent = ({ starts }: TeammateContext, now: number): number[] => starts.filter((at) => at > now - allyRuns.perMs);

export const teammateMachine = setup({
  types: {} as { context: TeammateContext; events: TeammateEvent; emitted: TeammateEffect; input: TeammateInput },
  guards: {
    isOnBox: ({ event }) => event.type === "trust" && event.facts.isBox,
    toReply: ({ event }) => event.type === "trust" && event.level === "reply",
    toForward: ({ event }) => event.type === "trust" && event.level === "forward",
    hasUnreadNews: stateIn({ known: { news: "unread" } }),
    isRenamed: ({ context, event }) => event.type === "met" && event.name !== context.name,
    hasRunsLeft: ({ context, event }) =>
      event.type === "due" && recent(context, event.facts.now).length < event.facts.runsPerHour,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    startRun: emit({ type: "run.start" }),
    lookForLetters: emit({ type: "letters.look" }),
    tellOfRest: emit({ type: "rest.tell" }),
    armRest: emit(({ context, event }) => {
      assertEvent(event, "due");
      const ms = Math.min(...recent(context, event.facts.now)) + allyRuns.perMs - event.facts.now;
      return { type: "timer.set" as const, name: "rest", ms, event: { type: "rested" } };
    }),
    countRun: assign(({ context, event }) => {
      assertEvent(event, "due");
      return { starts: [...recent(context, event.facts.now), event.facts.now] };
    }),
    noteName: assign(({ event }) => {
      assertEvent(event, "met");
      return { name: event.name };
    }),
  },
}).createMachine({
  id: "teammate",
  context: ({ input }) => ({ ...input, starts: [] }),
  initial: "known",
  states: {
    known: {
      type: "parallel",
      on: {
        met: { guard: "isRenamed", actions: "noteName" },
        parted: [{ guard: "hasUnreadNews", target: "parted.unread" }, { target: "parted" }],
      },
      states: {
        trust: {
          initial: "usual",
          on: {
            trust: [
              { guard: "isOnBox", actions: refuse("is-box") },
              { guard: "toReply", target: ".reply" },
              { guard: "toForward", target: ".forward" },
              { target: ".dispatch" },
            ],
          },
          states: { usual: { description: "As link.trust says." }, reply: {}, forward: {}, dispatch: {} },
        },
        work: {
          initial: "idle",
          states: {
            idle: {
              on: {
                due: [
                  { guard: "hasRunsLeft", target: "running", actions: ["countRun", "startRun"] },
                  { target: "resting", actions: ["armRest", "tellOfRest"] },
                ],
              },
            },
            running: {
              description: "One run at a time, so that its messages are read in order.",
              on: { runEnded: { target: "idle", actions: "lookForLetters" } },
            },
            resting: {
              description: "It has had its runs for this hour. Its messages wait.",
              on: { rested: { target: "idle", actions: "lookForLetters" } },
            },
          },
        },
        news: {
          initial: "none",
          states: {
            none: { on: { news: "unread" } },
            unread: { description: "The boss's message was answered, or failed.", on: { dismiss: "none" } },
          },
        },
      },
    },
    parted: {
      description: "Shares no team with this computer. If it comes back, its trust starts over.",
      initial: "gone",
      on: { met: { target: "known", actions: "noteName" } },
      states: {
        gone: { tags: "ended", on: { news: "unread" } },
        unread: {
          description: "The boss has yet to read how a message to it ended.",
          on: { dismiss: "gone", met: { target: "#teammate.known.news.unread", actions: "noteName" } },
        },
      },
    },
  },
});

export const teammateId = (device: string): string => `mate-${device}`;

/** The level that the boss set, if any. */
export const chosenTrust = ({ active }: ChartState<unknown>): Trust | undefined =>
  trustLevels.find((level) => active.has(`known.trust.${level}`));

export const teammateChart: Chart<TeammateContext, TeammateEvent, TeammateEffect, TeammateInput> = {
  name: "link-teammate",
  machine: teammateMachine,
  bossEvents: { dismiss: "Mark the news on your messages as read" },
  describe: ({ context: { name }, active }) =>
    described({
      // A teammate picks its own name, which must not shadow a local agent's.
      name: `teammate ${name}`,
      attention:
        active.has("known.news.unread") || active.has("parted.unread")
          ? { kind: "question", text: `There is news on your message to ${name}: sb link messages`, options: dismissal }
          : null,
    }),
  explain: () => "on a box the policy says who may do what. Root changes it there.",
};
