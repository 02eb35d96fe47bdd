import { expect, onTestFinished, test } from "vitest";
import { until } from "../../actors/runtime/until.ts";
import { processFacts } from "../../extension/process-facts.ts";
import { guardRun } from "../../extension/tower/guard-run.ts";
import { runChart } from "../../machines/tower/run-chart.ts";
import { stages } from "../../machines/tower/run-types.ts";
import { playedNet } from "./played-net.ts";

test("the spare is not sent into a folder in which a cold start would be refused", async () => {
  const net = playedNet({ spare: true });
  net.towers.open("/no/such/app");
  await net.pass(0.2);
  const [spare] = net.runtime.actors.living(runChart);
  const pushes = [];
  net.presence.kindOf(spare).arrived(spare, { run: stages.rehearsed, process: spare.context.process });
  net.presence.attach(spare, { close() {}, push: (topic) => pushes.push(topic) });
  net.towers.wake("/no/such/app", "Work");
  await until(net.runtime, () => net.runtime.actors.get(spare.id).ended, AbortSignal.timeout(10_000));
  expect(net.runs.get(spare.id).context.reason).toContain("/no/such/app does not exist");
  expect(pushes).not.toContain("wake");
});

test("pi's cache warming is stopped in a spare and in runs, and left alone in other agents", () => {
  const { launch } = processFacts;
  onTestFinished(() => void Object.assign(processFacts, { launch }));
  processFacts.launch = "0:token";
  const handlers = new Map();
  const membership = { pi: { on: (name, handle) => handlers.set(name, handle) }, on() {}, untilEnd() {} };
  guardRun(membership);
  const actions = [null, "tower", "head", "main", "subagent"].map((position) => {
    membership.profile = { position };
    return handlers.get("cache_warming_decision")({ action: "warm" })?.action;
  });
  expect(actions).toEqual(["stop", "stop", "stop", undefined, undefined]);
});
