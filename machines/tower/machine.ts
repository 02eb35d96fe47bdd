import { and, assertEvent, assign, emit, not, or, setup, stateIn } from "xstate";
import { refuse } from "../refusal.ts";
import { type DeskContext, type DeskEffect, type DeskEvent, type DeskInput, maxSelfWakes } from "./types.ts";

const deskSetup = setup({
  types: {} as { context: DeskContext; events: DeskEvent; emitted: DeskEffect; input: DeskInput },
  guards: {
    wantsAnswer: ({ event }) => event.type === "message" && event.facts.wakes,
    isBlocked: ({ event }) => event.type === "message" && event.kind === "blocked",
    isUnsettledShare: ({ event }) =>
      event.type === "message" && event.kind === "shared" && event.facts.claims !== "clear",
    isAwaitedMilestone: ({ event }) =>
      event.type === "message" && event.kind === "milestone" && (event.facts.awaited || event.facts.everyMilestone),
    fitsDigest: ({ event }) => event.type === "message" && event.facts.fitsDigest,
    isOwnAlarm: ({ event }) => event.type === "message" && event.kind === "alarm",
    computerHasRoom: ({ event }) => event.type === "admit" && event.facts.running < event.facts.limit,
    eventsWait: ({ event }) => event.type === "runEnded" && event.facts.eventsWait,
    asksToWake: ({ event }) => event.type === "done" && event.wakeAfter !== null,
    wokeItselfTooOften: ({ context }) => context.selfWakes >= maxSelfWakes,
    instructionsAreOpen: ({ event }) => event.type === "handed" && event.open > 0,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    keepForRun: emit(({ event }) => {
      assertEvent(event, "message");
      return { type: "message.wake" as const, id: event.id };
    }),
    recordInDigest: emit(({ event }) => {
      assertEvent(event, "message");
      return { type: "message.record" as const, id: event.id };
    }),
    requestRun: emit({ type: "run.request" }),
    stopRun: emit({ type: "run.stop" }),
    returnParked: emit({ type: "parked.return" }),
    dropParked: emit({ type: "parked.drop" }),
    gatherAnswers: emit({ type: "answers.gather" }),
    openPane: emit({ type: "pane.open" }),
    ring: emit({ type: "alarm.ring" }),
    setAlarm: emit(({ event }) => {
      assertEvent(event, "done");
      const ms = (event.wakeAfter ?? 0) * 60_000;
      return { type: "timer.set" as const, name: "alarm", ms, event: { type: "alarm" } };
    }),
    clearAlarm: emit({ type: "timer.clear", name: "alarm" }),
    countSelfWake: assign({ selfWakes: ({ context }) => context.selfWakes + 1 }),
    resetSelfWakes: assign({ selfWakes: 0 }),
    noteRun: assign(({ event }) => {
      assertEvent(event, "admit");
      return { run: event.run, transcript: event.transcript };
    }),
    forgetRun: assign({ run: null }),
    noteParked: assign(({ context, event }) => {
      assertEvent(event, "park");
      return { parked: context.parked + event.count, failure: event.reason };
    }),
    forgetParked: assign({ parked: 0, failure: null }),
    nextConversation: assign({ conversation: ({ context }) => context.conversation + 1 }),
  },
})
  .extend({
    guards: {
      needsJudgement: or(["wantsAnswer", "isBlocked", "isUnsettledShare", "isAwaitedMilestone"]),
      eventsAreParked: stateIn("#parked"),
      hasNothingLeft: and([stateIn("#idle"), stateIn("#flowing")]),
      mayNotWakeAgain: and(["asksToWake", "wokeItselfTooOften"]),
      isNoAlarm: not("isOwnAlarm"),
    },
  })
  .extend({ guards: { isNews: and(["needsJudgement", "isNoAlarm"]) } });

const work = deskSetup.createStateConfig({
  initial: "idle",
  on: {
    // What is neither stays in the inbox, and goes along with the next run.
    message: [
      { guard: "needsJudgement", actions: "keepForRun" },
      { guard: "fitsDigest", actions: "recordInDigest" },
      {},
    ],
    interrupt: { actions: refuse("no-run") },
    new: { actions: "nextConversation" },
    sent: {},
  },
  states: {
    idle: {
      id: "idle",
      description: "No model works for it.",
      on: {
        message: { guard: "needsJudgement", target: "due", actions: "keepForRun" },
        redeliver: { guard: "eventsAreParked", target: "due" },
      },
    },
    due: {
      description: "Has events, and waits for room to run.",
      entry: "requestRun",
      on: { admit: { guard: "computerHasRoom", target: "running", actions: "noteRun" } },
    },
    running: {
      exit: "forgetRun",
      on: {
        runEnded: [{ guard: "eventsWait", target: "due" }, { target: "idle" }],
        interrupt: { actions: "stopRun" },
      },
    },
  },
});

const inbox = deskSetup.createStateConfig({
  initial: "flowing",
  on: { park: { target: ".parked", actions: "noteParked" } },
  states: {
    flowing: {
      id: "flowing",
      on: { redeliver: { actions: refuse("nothing-parked") }, drop: { actions: refuse("nothing-parked") } },
    },
    parked: {
      id: "parked",
      description: "Some events wait for the boss. The rest flow on.",
      on: {
        redeliver: { target: "flowing", actions: ["forgetParked", "returnParked"] },
        drop: { target: "flowing", actions: ["forgetParked", "dropParked"] },
      },
    },
  },
});

const alarm = deskSetup.createStateConfig({
  initial: "unset",
  on: {
    done: [
      { guard: "mayNotWakeAgain", target: ".spent" },
      { guard: "asksToWake", target: ".set", actions: "setAlarm" },
      {},
    ],
    message: { guard: "isNews", actions: "resetSelfWakes" },
  },
  states: {
    unset: {},
    set: { on: { alarm: { target: "unset", actions: ["countSelfWake", "ring"] } } },
    spent: {
      description: `Woke itself ${maxSelfWakes} times in a row, so only another event wakes it.`,
      on: { message: { guard: "isNews", target: "unset", actions: "resetSelfWakes" } },
    },
  },
});

const instructions = deskSetup.createStateConfig({
  initial: "answered",
  on: { handed: [{ guard: "instructionsAreOpen", target: ".outstanding" }, { target: ".answered" }] },
  states: {
    answered: {},
    outstanding: {
      description: "Towers still owe it answers.",
      on: { gather: { actions: "gatherAnswers" }, runEnded: { actions: "gatherAnswers" } },
    },
  },
});

const context = ({ input }: { input: DeskInput }): DeskContext => ({
  ...input,
  run: null,
  transcript: null,
  conversation: 1,
  selfWakes: 0,
  parked: 0,
  failure: null,
});

export const towerMachine = deskSetup.createMachine({
  id: "tower",
  context,
  initial: "open",
  states: {
    open: {
      type: "parallel",
      entry: "openPane",
      states: { work, inbox, alarm },
      on: { close: [{ guard: "hasNothingLeft", target: "closed" }, { actions: refuse("has-events") }] },
    },
    closed: {
      tags: "ended",
      description: "Keeps its memory, and opens again when it is needed.",
      entry: "clearAlarm",
      on: { open: "open" },
    },
  },
});

export const headMachine = deskSetup.createMachine({
  id: "head",
  context,
  initial: "open",
  states: { open: { type: "parallel", states: { work, inbox, instructions } } },
});
