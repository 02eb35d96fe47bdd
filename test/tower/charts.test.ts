import { expect, test } from "vitest";
import { headChart, towerChart } from "../../machines/tower/chart.ts";
import { instructionChart } from "../../machines/tower/instruction.ts";
import { proposalChart } from "../../machines/tower/proposal.ts";
import { runChart } from "../../machines/tower/run-chart.ts";
import { explore } from "../support/reach.ts";

const plain = (...types) => types.map((type) => ({ type }));
const room = { running: 0, limit: 1 };
const process = { pid: 1, start: "0" };

const desk = {
  input: { name: "tower", workspace: "/app" },
  distinguish: ({ selfWakes }) => selfWakes,
  events: [
    ...plain("alarm", "redeliver", "drop", "close", "open"),
    { type: "message", id: "m", kind: "blocked", facts: {} },
    { type: "admit", run: "r", facts: room },
    { type: "done", wakeAfter: 1 },
    { type: "runEnded", facts: { eventsWait: false } },
    { type: "park", count: 1, reason: "" },
    { type: "handed", open: 1 },
  ],
};

const run = {
  input: { model: null, args: [], fit: null },
  distinguish: ({ outcome, process }) => [outcome, process],
  events: [
    ...plain("standBy", "turn", "collected", "interrupt"),
    { type: "assign", assignment: { kind: "event", maxTurns: 9 } },
    { type: "admit", facts: room },
    ...[1, 2].map((stage) => ({ type: "connected", run: stage, process, facts: { now: 1 } })),
    { type: "report", activity: "idle", facts: { now: 1 } },
    { type: "done", facts: { owed: [] } },
    { type: "died", pid: 1 },
  ],
};

test.for(
  [
    [towerChart, desk],
    [headChart, desk],
    [runChart, run],
    [instructionChart, { input: {}, events: plain("received", "answered", "failed", "returned") }],
    [proposalChart, { input: {}, events: plain("confirm", "reject") }],
  ].map(([chart, samples]) => ({ name: chart.name, chart, samples })),
)("generated paths reach every state of the $name chart", ({ chart, samples }) => {
  expect(explore(chart.machine, samples).unreached).toEqual([]);
});
