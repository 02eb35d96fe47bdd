import { setup } from "xstate";
import type { Chart, RuntimeEffect } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";

export type PauseEvent = { type: "pause" | "resume" };

export const pauseId = "pause";

const pauseMachine = setup({ types: {} as { events: PauseEvent } }).createMachine({
  id: "pause",
  initial: "paused",
  states: {
    paused: { description: "No model request, tool call or check starts.", on: { resume: "resumed" } },
    resumed: { tags: "ended", on: { pause: "paused" } },
  },
});

export const pauseChart: Chart<unknown, PauseEvent, RuntimeEffect, null> = {
  name: "pause",
  machine: pauseMachine,
  bossEvents: { resume: "Continue the whole net" },
  explain: explainNothing,
  describe: ({ active }) =>
    described({
      name: "the net's pause",
      task: null,
      attention: active.has("paused")
        ? { kind: "question", text: "The whole net is paused.", options: [{ label: "Resume", event: "resume" }] }
        : null,
    }),
};
