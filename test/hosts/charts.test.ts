import { expect, test } from "vitest";
import { createActor } from "xstate";
import { closingChart } from "../../machines/hosts/closing.ts";
import { guestChart } from "../../machines/hosts/guest.ts";
import { openingChart } from "../../machines/hosts/opening.ts";
import { subagentMachine } from "../../machines/subagent/machine.ts";
import { Workspaces } from "../../src/hosts/workspaces.ts";
import { explore } from "../support/reach.ts";

const process = { pid: 1, start: "1" };
const plain = (...types) => types.map((type) => ({ type, pid: 1, process }));

test("generated paths reach every state of the opening, closing and guest charts", () => {
  const room = { ofTower: [], ofSender: [], perTower: 2, integrator: null };
  const opening = explore(openingChart.machine, {
    input: { opener: "t", resumes: null },
    events: [
      ...[0, 1].map((perSender) => ({ type: "admit", facts: { ...room, perSender } })),
      { type: "checked", trust: "unasked" },
      ...plain("trust", "joined", "died", "cleared", "sessionEnded"),
    ],
  });
  const closing = explore(closingChart.machine, {
    input: { closer: "t" },
    events: [
      ...["t", null].map((opener) => ({ type: "admit", facts: { opener } })),
      { type: "look", blockers: [], facts: {} },
      ...plain("removed", "cancel"),
    ],
  });
  const guest = explore(guestChart.machine, {
    input: {},
    events: [
      ...plain("connected", "died"),
      ...[null, "Sure?"].map((dialog) => ({ type: "report", activity: "idle", dialog })),
    ],
  });
  expect([opening, closing, guest].flatMap(({ unreached }) => unreached)).toEqual([]);
});

test("a pi that starts after its opening was called off is cleared away too", () => {
  const opening = createActor(openingChart.machine, { input: { opener: null } }).start();
  const cleared = [];
  opening.on("remains.clear", () => cleared.push(opening.getSnapshot().context.process));
  for (const event of plain("admit", "checked", "cancel", "cleared", "started")) opening.send({ ...event, facts: {} });
  expect(cleared).toEqual([null, process]);
});

test("an unattended box's tower opens no main, not even an integrator", () => {
  const opening = createActor(openingChart.machine, { input: { opener: "t", duty: "integrator" } }).start();
  const refusals = [];
  opening.on("refuse", ({ code }) => refusals.push(code));
  opening.send({ type: "admit", facts: { integrator: null, isUnattended: true } });
  expect([refusals, opening.getSnapshot().value]).toEqual([["is-box"], { ended: "refused" }]);
});

test("a child that is cut off is resumed once, and the second time is reported", () => {
  const child = createActor(subagentMachine, { input: {} }).start();
  child.send({ type: "admit", facts: { running: 0, limit: 1 } });
  const cutOff = (run) => {
    for (const event of plain("prepared", "connected", "died", "collected"))
      child.send({ ...event, run, cutOff: true });
    return child.getSnapshot().value;
  };
  expect([cutOff(1), cutOff(2)]).toEqual([{ launched: "preparing" }, { ended: "died" }]);
});

test("a workspace keeps its id through renames and restarts, and a reused host id gets another", () => {
  const sites = new Map();
  const list = (host) => [...sites.values()].filter((site) => site.host === host);
  const workspaces = new Workspaces({
    get: (id) => sites.get(id),
    put: (id, site) => sites.set(id, site),
    list,
    trim() {},
  });
  const resolve = (host, boot, space, spaceLabel, project) => {
    const pane = { space, spaceLabel };
    return workspaces.resolve(host, { boot, panes: [pane] }, pane, project);
  };
  expect([
    resolve("herdr:/a", "1", "w1", "shop", "/shop"),
    resolve("herdr:/a", "1", "w1", "store", "/other"),
    resolve("herdr:/a", "2", "w1", "store", "/shop"),
    resolve("herdr:/a", "3", "w1", "blog", "/blog"),
    resolve("herdr:/b", "1", "w1", "shop", "/shop"),
    resolve("tmux:/a", "1", "$0", "work", "/shop"),
    resolve("tmux:/a", "1", "$0", "work", "/blog"),
    resolve("tmux:/a", "2", "$4", "work", "/shop"),
  ]).toEqual([
    ...["/shop//herdr:shop", "/shop//herdr:shop", "/shop//herdr:shop", "/blog//herdr:blog", "/shop//herdr:shop-2"],
    ...["/shop//tmux:work", "/blog//tmux:work", "/shop//tmux:work"],
  ]);
  const planned = workspaces.plan("tmux:/a", "/example.org");
  expect([
    resolve("tmux:/a", "2", "$5", "example_org", "/example.org"),
    workspaces.plan("tmux:/a", "/example.org"),
  ]).toEqual([planned, planned]);
});
