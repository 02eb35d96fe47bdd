import { expect, test } from "vitest";
import { confirmChart, confirmMachine } from "../../machines/link/confirm.ts";
import { inviteChart, inviteMachine } from "../../machines/link/invite.ts";
import { teamMachine } from "../../machines/link/team.ts";
import { teammateChart, teammateMachine } from "../../machines/link/teammate.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { explore } from "../support/reach.ts";

const plain = (...types) => types.map((type) => ({ type }));
const both = [true, false];
const minute = 60_000;

/** The states that no input reaches. */
function unreached(machine, inputs, events, distinguish) {
  const lists = inputs.map((input) => explore(machine, { input, events, distinguish }).unreached);
  return lists[0].filter((state) => lists.every((list) => list.includes(state)));
}

test("every state of a team is reached", () => {
  const events = [
    ...plain("presented", "unreachable", "knocked", "lineLost", "removed", "timedOut", "dismiss", "refused", "manage"),
    ...both.flatMap((admin) => ["welcomed", "roster"].map((type) => ({ type, admin }))),
    ...both.map((force) => ({ type: "leave", force, facts: { lastAdmin: false } })),
    { type: "alarm", code: "gap", who: null },
  ];
  expect(unreached(teamMachine, [{}], events)).toEqual([]);
});

test("every state of an invite is reached", () => {
  const events = [
    ...plain("admitted", "cancel", "timedOut", "job.failed"),
    ...[null, { name: "bob" }].map((joiner) => ({ type: "knock", joiner })),
    ...both.map((right) => ({ type: "pick", facts: { right, online: true } })),
  ];
  expect(unreached(inviteMachine, [{ pinned: null }, { pinned: "another" }], events)).toEqual([]);
});

test("every state of a teammate is reached", () => {
  const events = [
    ...plain("runEnded", "rested", "news", "dismiss", "parted", "met"),
    ...["reply", "forward", "dispatch"].map((level) => ({ type: "trust", level, facts: { isBox: false } })),
    { type: "due", facts: { now: 0, runsPerHour: 20 } },
  ];
  expect(unreached(teammateMachine, [{}], events, ({ starts }) => starts.length)).toEqual([]);
});

test("every state of a confirm is reached", () => {
  const events = [
    ...plain("allow", "deny", "timedOut", "withdraw", "used", "job.failed"),
    ...both.map((isBox) => ({ type: "submit", facts: { isBox, waiting: 0 } })),
  ];
  expect(unreached(confirmMachine, [{ kind: "call" }, { kind: "request" }], events)).toEqual([]);
});

test("a box refuses trust and requests, and an agent's sixth open request is refused anywhere", async () => {
  const runtime = bareRuntime([teammateChart, confirmChart]).open();
  runtime.create(teammateChart, "bob", { device: "b", name: "bob" });
  const trusting = { type: "trust", level: "dispatch", facts: { isBox: true } };
  expect(() => runtime.ask(teammateChart, "bob", trusting)).toThrow(/the policy says who/);
  expect(runtime.actors.get("bob").active).toContain("known.trust.usual");

  function submit(id, facts) {
    runtime.create(confirmChart, id, { kind: "request", parent: null, from: "helper", act: "rotate", ms: minute });
    runtime.ask(confirmChart, id, { type: "submit", facts });
  }
  expect(() => submit("on a box", { isBox: true, waiting: 0 })).toThrow(/off on a box/);
  expect(() => submit("sixth", { isBox: false, waiting: 5 })).toThrow(/5 of your requests already wait/);
  submit("fifth", { isBox: false, waiting: 4 });
  expect(runtime.actors.living(confirmChart).map(({ id }) => id)).toEqual(["fifth"]);
  await runtime.transaction.committed();
});

test("a teammate's twenty-first run in an hour waits until the first is an hour old, also across a restart", async () => {
  const { open, clock } = bareRuntime([teammateChart]);
  let runtime = open();
  const due = () =>
    runtime.ask(teammateChart, "bob", { type: "due", facts: { now: clock.now(), runsPerHour: 20 } }).active;
  runtime.create(teammateChart, "bob", { device: "b", name: "bob" });
  for (let run = 0; run < 20; run++) {
    expect(due()).toContain("known.work.running");
    runtime.ask(teammateChart, "bob", { type: "runEnded" });
    clock.advance(minute);
  }
  expect(due()).toContain("known.work.resting");
  await runtime.transaction.committed();

  runtime = open();
  runtime.start();
  clock.advance(40 * minute - 1);
  expect(due()).toContain("known.work.resting");
  clock.advance(1);
  expect(due()).toContain("known.work.running");
  await runtime.transaction.committed();
});

test("an invite ends after ten minutes, and a confirm denies when its time is up", async () => {
  const { open, clock } = bareRuntime([inviteChart, confirmChart]);
  const runtime = open();
  runtime.create(inviteChart, "invite", { parent: "team", teamName: "app" });
  runtime.create(confirmChart, "confirm", { kind: "call", parent: null, from: "bob", act: "read", ms: 10 * minute });
  runtime.ask(inviteChart, "invite", { type: "knock", joiner: { name: "bob" } });
  await runtime.transaction.committed();

  clock.advance(10 * minute - 1);
  expect(runtime.actors.all()).toHaveLength(2);
  clock.advance(1);
  const pick = { type: "pick", facts: { right: true, online: true } };
  expect(() => runtime.ask(inviteChart, "invite", pick)).toThrow(/nobody waits/);
  expect(() => runtime.ask(confirmChart, "confirm", { type: "allow" })).toThrow(/has run out/);
  await runtime.transaction.committed();
});
