import { expect, test } from "vitest";
import { activities } from "../../machines/agent.ts";
import { charts } from "../../machines/charts.ts";
import { outline } from "../../machines/outline.ts";
import { sessionMachine } from "../../machines/session/machine.ts";
import { subagentMachine } from "../../machines/subagent/machine.ts";
import { explore } from "../support/reach.ts";

const process = { pid: 1, start: "1" };
const facts = { tabMain: null, integrator: null, unread: false };
const reports = [
  ...activities.map((activity) => ({ activity, dialog: null })),
  { activity: "working", dialog: "Sure?" },
].map((report) => ({ type: "report", ...report, facts }));
const plain = (...types) => types.map((type) => ({ type, pid: 1, facts }));

test("generated paths reach every state of the session chart, and a session that is gone has ended", () => {
  const { paths, unreached } = explore(sessionMachine, {
    input: { id: "s", name: "s", process },
    events: [
      ...reports,
      ...plain("promote", "demote", "disconnected", "died", "quit", "leave", "join"),
      ...["integrator", "standing"].map((duty) => ({ type: "duty", duty, facts })),
      { type: "connected", binding: { process }, newConversation: false, facts },
      ...[true, false].map((stash) => ({ type: "close", stash })),
      { type: "children", count: 1 },
      { type: "todo", change: { action: "create", fields: { subject: "s", metadata: { graph: "fan-out" } } } },
    ],
  });
  expect(unreached).toEqual([]);
  for (const { state } of paths) {
    if (state.matches("connection.gone") || state.matches("connection.left")) expect(state.hasTag("ended")).toBe(true);
  }
});

test("generated paths reach every state of the subagent chart, and one that has ended holds no process", () => {
  const { paths, unreached } = explore(subagentMachine, {
    input: { id: "a", name: "a" },
    distinguish: ({ outcome }) => outcome,
    events: [
      ...reports,
      ...plain("disconnected", "died", "interrupt", "startTimedOut", "collected"),
      ...["prepared", "started", "connected"].map((type) => ({ type, run: 1, process })),
      { type: "admit", facts: { running: 0, limit: 1 } },
    ],
  });
  expect(unreached).toEqual([]);
  for (const { state } of paths) if (state.hasTag("ended")) expect(state.context.process).toBeNull();
});

test.each(charts)("the $name chart only decides, and names its guards", ({ machine }) => {
  expect(JSON.stringify(machine.config)).not.toMatch(/"(invoke|after)":/);
  expect(outline(machine).edges.filter(({ guard }) => guard === "inline")).toEqual([]);
});
