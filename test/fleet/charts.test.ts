import { expect, test } from "vitest";
import { fleetCharts } from "../../machines/fleet/charts.ts";
import { explore } from "../support/reach.ts";

const samples = {
  slot: { events: [{ type: "offer", facts: { taken: 0, max: 1 } }, "died", "cleared"] },
  worktree: {
    events: ["ownerEnded", "due", "pin", { type: "judged", reasons: [] }, { type: "judged", reasons: ["changed"] }],
  },
  budget: { events: [{ type: "spent", used: 1 }, "keepPaused", "waive", "dayEnded"] },
  breaker: { events: ["continue", "stop"] },
  limit: { events: ["due", "answered", "agentStopped"] },
  stall: { events: [{ type: "report", facts: { hasTower: true } }, "due", "wait", "progress"] },
  pause: { events: ["resume"] },
};

test.each(fleetCharts)("generated paths reach every state of the $name chart", ({ name, machine }) => {
  const events = samples[name].events.map((event) => (typeof event === "string" ? { type: event } : event));
  expect(explore(machine, { input: {}, events }).unreached).toEqual([]);
});
