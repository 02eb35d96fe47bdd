import { expect, test } from "vitest";
import { senderOf } from "../../actors/mail/mail.ts";
import { Breakers } from "../../actors/spend/breakers.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { breakerChart } from "../../machines/spend/breaker-chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import { carChart } from "../../machines/train/car-chart.ts";
import { fleetSettings } from "../../src/fleet/settings.ts";
import { playedNet } from "../tower/played-net.ts";

/** With the default settings. Each child and message takes the given seconds. */
function breakerNet() {
  const net = playedNet();
  const [lead, peer, third] = ["lead", "peer", "third"].map((name) => net.runtime.actors.get(net.main(name).id));
  new Breakers(net, fleetSettings.breakers.parse(undefined));
  let made = 0;
  function child(failure) {
    const id = `a-${made++}`;
    net.runtime.create(subagentChart, id, { name: id, task: "Review", parent: lead.id, workspace: "/app" });
    net.runtime.tell(subagentChart, id, { type: "admit", facts: { running: 0, limit: 8 } });
    if (!failure) return;
    net.runtime.tell(subagentChart, id, { type: "job.failed", job: "pi.start", reason: failure });
    net.runtime.tell(subagentChart, id, { type: "collected", work: null });
  }
  /** Each call sends the next message along the way, which starts again at its end. */
  const along =
    (...way) =>
    () => {
      const [from, to] = [way[made % way.length], way[++made % way.length]];
      net.mail.post({ from: senderOf(from), to: to.id, kind: "message", wakes: true, text: "Thanks" });
    };
  async function repeat(times, seconds, act) {
    for (let count = 0; count < times; count++) {
      act();
      net.clock.advance(seconds * 1000);
    }
    await net.settle();
    return net.runtime.actors.living(breakerChart).map(({ context }) => context.cause);
  }
  return { net, lead, peer, third, child, along, repeat };
}

test("a reviewer for each of 150 files is no storm, and neither is a night of eight at a time; an endless fan-out is", async () => {
  const { child, repeat } = breakerNet();
  expect(await repeat(150, 0, () => child())).toEqual([]);
  await repeat(1, 600, () => {});
  expect(await repeat(400, 30 / 8, () => child())).toEqual([]);
  expect(await repeat(200, 0, () => child())).toEqual(["lead started 200 subagents within 10 minutes"]);
});

test("starting again and again what fails is a storm much sooner", async () => {
  const { child, repeat } = breakerNet();
  expect(await repeat(40, 5, () => child("no key"))).toEqual([]);
  expect(await repeat(1, 5, () => child("no key"))).toEqual([expect.stringContaining("40 subagents in the place of")]);
});

test("a loop whose turns take a minute each trips its breaker too", async () => {
  const { lead, peer, along, repeat } = breakerNet();
  const message = along(lead, peer);
  expect(await repeat(99, 60, message)).toEqual([]);
  expect(await repeat(1, 60, message)).toEqual([expect.stringContaining("100 messages to and fro within 120 minutes")]);
});

test("three agents that wake each other in a ring are a loop, and one that deals with two in turn is none", async () => {
  const { lead, peer, third, along, repeat } = breakerNet();
  expect(await repeat(36, 1, along(lead, peer, lead, third))).toEqual([]);
  await repeat(1, 7200, () => {});
  expect(await repeat(24, 1, along(lead, peer, third))).toEqual([expect.stringContaining("20 messages in a ring")]);
});

test("a ring that lands cars or works off a plan is a pipeline, and one that makes a todo for each message is a loop", async () => {
  const { net, lead, peer, third, along, repeat } = breakerNet();
  const message = along(lead, peer, third);
  const todo = (change) => net.runtime.tell(sessionChart, lead.id, { type: "todo", change });
  const plan = () => todo({ action: "create", fields: { subject: "Next" } });
  let [finished, cars] = [0, 0];
  const finish = () => todo({ action: "update", id: ++finished, fields: { status: "completed" } });
  function land() {
    const { id } = net.runtime.create(carChart, `car-${++cars}`, { author: third.id, branch: "b", after: [] });
    net.runtime.tell(carChart, id, { type: "board", train: "t" });
    net.runtime.tell(carChart, id, { type: "land", commit: "c" });
  }
  const laps = (count, ...steps) =>
    repeat(count, 60, () => {
      for (const step of steps) step();
    });

  expect(await laps(40, message, message, message, land)).toEqual([]);
  await repeat(40, 0, plan);
  expect(await laps(40, message, message, message, finish)).toEqual([]);
  expect(await laps(20, plan, message, finish, message, message)).toEqual([expect.stringContaining("in a ring")]);
});

test("an agent that asks a failing tower again and again is in a loop with it", async () => {
  const { net, repeat } = breakerNet();
  const asker = net.main("asker");
  for (let round = 0; round < 10; round++) {
    asker.call("blocked", "Help", { reply: true });
    for (let tries = 0; tries < 2; tries++) await (await net.run()).dies();
  }
  expect(await repeat(0)).toEqual(["asker and tower-app sent 20 messages to and fro within 10 minutes"]);
});
