import { expect, test } from "vitest";
import { until } from "../../actors/runtime/until.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { counterChart, counters, countOf } from "./counter.ts";

/** Each `work` of "a" asks "b" for the next of `events`. */
async function askerAndAsked(events) {
  const bare = bareRuntime([counterChart]);
  const runtime = bare.open();
  runtime.onEffect(counterChart, "job", () => runtime.ask(counterChart, "b", events.shift()));
  await counters(runtime, "a", "b");
  return { ...bare, runtime };
}

function hold(runtime, id) {
  for (let crashes = 0; crashes < 4; crashes++)
    runtime.supervisor.crashed(runtime.actors.get(id), { type: "throw" }, new Error("boom"));
}

test("asking a held actor within a step does not crash the asker, and only an event without facts waits", async () => {
  const { runtime } = await askerAndAsked([{ type: "add" }, { type: "add", facts: {} }]);
  const recovered = [];
  runtime.onRecovery(counterChart, ({ id, context }) => recovered.push([id, context.count]));
  hold(runtime, "b");

  runtime.ask(counterChart, "a", { type: "work" });
  runtime.ask(counterChart, "a", { type: "work" });
  expect([runtime.actors.get("a").supervision, countOf(runtime, "b"), recovered]).toEqual([null, 0, []]);

  runtime.supervisor.release(runtime.actors.get("b"), { retry: false });
  expect(recovered).toEqual([["b", 1]]);
  await runtime.transaction.committed();
});

test("an actor that crashes on what it is asked within a step does so alone", async () => {
  const { runtime } = await askerAndAsked([{ type: "throw" }]);

  runtime.ask(counterChart, "a", { type: "work" });

  expect(["a", "b"].map((id) => runtime.actors.get(id).supervision?.health)).toEqual([undefined, "restarting"]);
  expect(runtime.actors.get("b").supervision.missed, "nobody will ask again, so the boss must hear").toBe("throw");
  await runtime.transaction.committed();
});

test("work that comes upon a held actor is undone whole, and work that is insisted on waits for it", async () => {
  const { runtime, clock } = await askerAndAsked([]);
  const addToBoth = () => ["a", "b"].map((id) => runtime.ask(counterChart, id, { type: "add" }));
  const counts = () => ["a", "b"].map((id) => countOf(runtime, id));
  hold(runtime, "b");

  expect(() => runtime.transaction.atomically(addToBoth)).toThrow("is held");
  runtime.transaction.insist(addToBoth);
  expect(counts()).toEqual([0, 0]);

  runtime.supervisor.release(runtime.actors.get("b"), { retry: false });
  clock.advance(1000);
  expect(counts()).toEqual([1, 1]);
  await runtime.transaction.committed();
});

test("a wait whose condition throws is rejected", async () => {
  const { runtime } = await askerAndAsked([]);
  const caller = new AbortController();
  const waiting = until(runtime, () => caller.signal.throwIfAborted(), caller.signal);

  caller.abort(new Error("gone"));

  await expect(waiting).rejects.toThrow("gone");
});
