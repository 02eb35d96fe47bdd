import { expect, test } from "vitest";
import { createMachine } from "xstate";
import { AutoMode } from "../../actors/auto/auto-mode.ts";
import { AttentionItems } from "../../actors/queue/attention.ts";
import { Items } from "../../actors/queue/items.ts";
import { queueCharts } from "../../machines/queue/charts.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

const explode = () => {
  throw new Error("it broke");
};

const deployChart = {
  name: "deploy",
  machine: createMachine({
    initial: "asking",
    on: { explode: { actions: explode } },
    states: { asking: { on: { go: "deployed", stop: "stopped" } }, deployed: {}, stopped: { on: { again: "asking" } } },
  }),
  bossEvents: { go: "", stop: "" },
  restart: { budget: 0, windowMs: 1000, backoffMs: 1 },
  describe: ({ active }) => ({
    position: null,
    name: "deploy",
    attention: active.has("asking")
      ? {
          kind: "permission",
          text: "Deploy?",
          options: [
            { label: "Deploy", event: "go" },
            { label: "Skip", event: "stop" },
          ],
        }
      : null,
  }),
};

test("an actor's attention is an item for as long as it lasts, which auto mode parks, and so is being held", async () => {
  const runtime = bareRuntime([deployChart, ...queueCharts]).open();
  const items = new Items(runtime);
  const auto = new AutoMode(runtime, items);
  new AttentionItems(runtime, items).details(deployChart, () => "Deploy 3 commits to production?");
  const open = () => items.open().map(({ id }) => items.request(id).text);

  runtime.create(deployChart, "d", null);
  const [first] = items.open();
  expect(open()).toEqual(["Deploy 3 commits to production?"]);
  runtime.ask(deployChart, "d", { type: "stop" });
  expect(open()).toEqual([]);
  runtime.ask(deployChart, "d", { type: "again" });
  expect(items.answer(items.open()[0].id, { answer: "deny not today" }).answer.picks).toEqual([["Skip"]]);
  expect(open()).toEqual([]);

  auto.switchOn(null);
  runtime.ask(deployChart, "d", { type: "again" });
  const [second] = items.open();
  expect(second.active).toContain("open.place.parked");
  expect(() => items.answer(first.id, { answer: "allow" })).toThrow("stale");
  expect(() => items.answer(second.id, { answer: "maybe" })).toThrow("pick one of: Deploy, Skip");
  items.answer(second.id, { answer: "allow" });
  expect(runtime.actors.get("d").active).toContain("deployed");

  runtime.tellAny("d", { type: "explode" });
  await runtime.transaction.committed();
  expect(open()).toEqual(["deploy keeps crashing and is held: it broke"]);
  expect(() => items.send(items.open()[0].id, { type: "dismiss" })).toThrow("something waits on");
  items.answer(items.open()[0].id, { answer: "release" });
  await runtime.transaction.committed();
  expect([runtime.actors.get("d").supervision, open()]).toEqual([null, []]);

  const long = { key: "k", actor: null, kind: "permission", text: "x".repeat(300_000), options: ["Allow", "Deny"] };
  const cut = items.topic("long", () => {}).raise(long);
  expect(() => items.answer(cut, { answer: "allow" })).toThrow("pick one of: Deny");
  const news = items.topic("news", () => {}).raise({ key: "k", actor: null, kind: "failed", text: "It did not open" });
  expect(() => items.answer(news, { answer: "yes" })).toThrow("sb queue dismiss");
});
