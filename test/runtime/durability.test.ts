import { expect, test } from "vitest";
import { bareRuntime } from "../support/bare-runtime.ts";
import { counterChart, counters, countOf, eventsOf } from "./counter.ts";

test("when the disk is full the caller gets an error, nobody is told, and the actors are as they were", async () => {
  const { open, database } = bareRuntime([counterChart]);
  const runtime = open();
  await counters(runtime, "a", "b");
  const told = [];
  runtime.transaction.onCommit(({ steps }) => told.push(...steps));
  database().exec("PRAGMA max_page_count = 1");

  runtime.ask(counterChart, "b", { type: "add" });
  runtime.ask(counterChart, "a", { type: "grow" });
  runtime.transaction.afterCommit(() => told.push("effect"));
  await expect(runtime.transaction.committed()).rejects.toThrow(/nothing was saved: database or disk is full/);
  expect([countOf(runtime, "a"), countOf(runtime, "b"), told]).toEqual([0, 0, []]);

  database().exec("PRAGMA max_page_count = 100000");
  runtime.ask(counterChart, "a", { type: "add" });
  await runtime.transaction.committed();
  expect(eventsOf(open(), "a")).toEqual(["created", "add"]);
});

test("a command that throws is undone alone, while a refusal is journalled", async () => {
  const runtime = bareRuntime([counterChart]).open();
  await counters(runtime, "a", "b");
  const notes = runtime.collection("note");

  runtime.ask(counterChart, "b", { type: "add" });
  const faulty = () => {
    runtime.ask(counterChart, "a", { type: "add" });
    notes.put("lost", "text");
    throw new Error("a bug");
  };
  expect(() => runtime.transaction.atomically(faulty)).toThrow("a bug");
  expect(() => runtime.transaction.atomically(() => runtime.ask(counterChart, "a", { type: "no" }))).toThrow("never");
  await runtime.transaction.committed();

  expect([countOf(runtime, "a"), countOf(runtime, "b"), notes.list()]).toEqual([0, 1, []]);
  expect(runtime.history(runtime.actors.get("a").seq, 1)).toMatchObject([
    { event: "no", edges: ["counting/no/0"], refusal: { code: "never" } },
  ]);
});

test("a deadline and an unfinished job survive a restart, and the job knows that it runs again", async () => {
  const { open, clock } = bareRuntime([counterChart]);
  let runtime = open();
  runtime.onJob(counterChart, "job", () => new Promise(() => {}));
  await counters(runtime, "a");
  runtime.ask(counterChart, "a", { type: "remind" });
  runtime.ask(counterChart, "a", { type: "work" });
  await runtime.transaction.committed();

  runtime = open();
  const finished = new Promise((resolve) => runtime.transaction.onCommit(resolve));
  runtime.onJob(counterChart, "job", async (_effect, _actor, again) => ({ type: again ? "add" : "no" }));
  runtime.start();
  await finished;
  clock.advance(4999);
  expect(countOf(runtime, "a")).toBe(1);
  clock.advance(1);
  expect(countOf(runtime, "a")).toBe(2);
  await runtime.transaction.committed();
  expect(runtime.collection("job").list()).toEqual([]);
});

test("an ended actor leaves the living, and an event brings it back with its history", async () => {
  const { open } = bareRuntime([counterChart]);
  let runtime = open();
  await counters(runtime, "a");
  runtime.ask(counterChart, "a", { type: "end" });
  await runtime.transaction.committed();

  runtime = open();
  expect(runtime.actors.all()).toEqual([]);
  runtime.ask(counterChart, "a", { type: "add" });
  await runtime.transaction.committed();
  expect(runtime.actors.living(counterChart)).toHaveLength(1);
  expect(eventsOf(runtime, "a")).toEqual(["created", "end", "add"]);
});

test("an actor is found by its name between its end and the commit of that", async () => {
  const runtime = bareRuntime([counterChart]).open();
  await counters(runtime, "a");
  const found = () => runtime.actors.ended(5, "A").map(({ id }) => id);
  runtime.ask(counterChart, "a", { type: "end" });
  expect(found()).toEqual(["a"]);
  await runtime.transaction.committed();
  expect(found()).toEqual(["a"]);
});

test("the journal keeps its newest rows, and an ended actor without a position goes with its last", async () => {
  const { open, database } = bareRuntime([counterChart], { journalRows: 100 });
  const runtime = open();
  await counters(runtime, "a", "spent");
  runtime.ask(counterChart, "spent", { type: "end" });
  for (let count = 0; count < 500; count++) runtime.ask(counterChart, "a", { type: "add" });
  await runtime.transaction.committed();
  expect(database().prepare("SELECT count(*) n FROM journal").get().n).toBe(100);
  expect(runtime.actors.get("spent")).toBeUndefined();
  expect(countOf(open(), "a")).toBe(500);
});

test("with more actors than live machines, each takes every event once, and one that is made anew starts afresh", async () => {
  const runtime = bareRuntime([counterChart]).open();
  const names = Array.from({ length: 600 }, (_, index) => `n${index}`);
  await counters(runtime, ...names);
  const addToAll = () => {
    for (const name of names) runtime.ask(counterChart, name, { type: "add" });
  };
  addToAll();
  const faulty = () => {
    addToAll();
    throw new Error("a bug");
  };
  expect(() => runtime.transaction.atomically(faulty)).toThrow("a bug");
  addToAll();
  expect(new Set(names.map((name) => countOf(runtime, name)))).toEqual(new Set([2]));

  for (const name of names) runtime.ask(counterChart, name, { type: "end" });
  for (const name of names) runtime.create(counterChart, name, { name });
  addToAll();
  expect(new Set(names.map((name) => countOf(runtime, name)))).toEqual(new Set([1]));
  await runtime.transaction.committed();
});
