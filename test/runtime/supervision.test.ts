import { expect, test } from "vitest";
import { viewOf } from "../../actors/runtime/actor.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { counterChart, counters, countOf, eventsOf } from "./counter.ts";

async function crash(runtime, clock, id) {
  runtime.tell(counterChart, id, { type: "throw" });
  await runtime.transaction.committed();
  clock.advance(1000);
  await runtime.transaction.committed();
}

test("an actor whose action throws restarts from its snapshot, and its sibling never notices", async () => {
  const { open, clock } = bareRuntime([counterChart]);
  const runtime = open();
  const jobs = [];
  runtime.onJob(counterChart, "job", async () => void jobs.push("ran"));
  await counters(runtime, "a", "b");

  runtime.ask(counterChart, "a", { type: "add" });
  expect(() => runtime.ask(counterChart, "a", { type: "throw" })).toThrow(/a crashed on throw \(boom\)/);
  runtime.ask(counterChart, "b", { type: "add" });
  expect(() => runtime.ask(counterChart, "a", { type: "add" })).toThrow(/restarting/);
  runtime.tell(counterChart, "a", { type: "add" });
  await runtime.transaction.committed();
  expect([countOf(runtime, "a"), countOf(runtime, "b")]).toEqual([1, 1]);

  clock.advance(50);
  await runtime.transaction.committed();
  expect(countOf(runtime, "a")).toBe(2);
  expect(eventsOf(runtime, "a")).toEqual(["created", "add", "supervisor.crashed", "supervisor.restarted", "add"]);
  expect(eventsOf(runtime, "b")).toEqual(["created", "add"]);
  expect(runtime.supervisor.parked("a")).toEqual([{ type: "throw" }]);
  expect(jobs).toEqual([]);
});

test("an actor that keeps throwing is held, across a restart, until the boss releases it", async () => {
  const { open, clock } = bareRuntime([counterChart]);
  let runtime = open();
  await counters(runtime, "a");
  for (let crashes = 0; crashes < 4; crashes++) await crash(runtime, clock, "a");
  runtime.tell(counterChart, "a", { type: "add" });
  await runtime.transaction.committed();

  runtime = open();
  runtime.start();
  clock.advance(3_600_000);
  expect(viewOf(runtime.actors.get("a"))).toMatchObject({ health: "held", attention: { kind: "failed" } });
  expect(() => runtime.ask(counterChart, "a", { type: "add" })).toThrow(/sb actor release a/);

  runtime.supervisor.release(runtime.actors.get("a"), { retry: false });
  await runtime.transaction.committed();
  expect(viewOf(runtime.actors.get("a"))).toMatchObject({ health: "ok", attention: null });
  expect(countOf(runtime, "a")).toBe(1);
});

test("the boss is asked about news that an actor threw on once, and can send it again without the failed commands", async () => {
  const { open, clock } = bareRuntime([counterChart]);
  const runtime = open();
  let isBroken = true;
  runtime.onStep(counterChart, ({ event }) => {
    if (event.type === "add" && isBroken) throw new Error("boom");
  });
  await counters(runtime, "asked", "told");
  expect(() => runtime.ask(counterChart, "asked", { type: "add" })).toThrow(/boom/);
  runtime.tell(counterChart, "told", { type: "add" });
  await runtime.transaction.committed();
  clock.advance(50);

  const attention = (id) => viewOf(runtime.actors.get(id)).attention;
  expect(attention("asked")).toBeNull();
  expect(attention("told").text).toBe("told crashed on add, and may still wait for it: boom");
  expect(() => runtime.ask(counterChart, "told", { type: "add" })).toThrow(/boom/);
  await runtime.transaction.committed();
  clock.advance(1000);
  isBroken = false;
  expect(runtime.supervisor.answer(runtime.actors.get("told"), "resend")).toBe(true);
  expect([countOf(runtime, "told"), attention("told")]).toEqual([1, null]);
});

test("crashes that lie further apart than the window never add up to a hold", async () => {
  const { open, clock } = bareRuntime([counterChart]);
  const runtime = open();
  await counters(runtime, "a");
  for (let crashes = 0; crashes < 6; crashes++) {
    await crash(runtime, clock, "a");
    clock.advance(60_000);
  }
  expect(viewOf(runtime.actors.get("a")).health).toBe("ok");
});

test("the store's unique constraint stops a second holder of a key", async () => {
  const runtime = bareRuntime([counterChart]).open();
  await counters(runtime, "a", "b");
  runtime.ask(counterChart, "a", { type: "take", key: "lead" });
  expect(() => runtime.ask(counterChart, "b", { type: "take", key: "lead" })).toThrow(/UNIQUE/);
  await runtime.transaction.committed();
  expect(runtime.actors.holder("lead").id).toBe("a");
  expect(runtime.actors.get("b").context.key).toBeNull();
});
