import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";
import { confirm, report, watchQueue } from "./watch-queue.ts";

test("fifty sessions ask at once, and each gets its own answer once, whatever the order", async () => {
  const net = await startNet();
  const queue = await watchQueue(net);
  const agents = await Promise.all(Array.from({ length: 50 }, (_, index) => net.agent(`agent${index}`)));
  const asked = agents.map((agent, index) => agent.request("ask", { question: `question ${index}` }));
  await queue.until((items) => items.length === 50);

  const shuffled = queue.items.map((item) => [Math.random(), item]).sort(([a], [b]) => a - b);
  const twice = shuffled.flatMap(([, item]) => [item, item]);
  const results = await Promise.all(twice.map((item) => queue.answer(item, `for ${item.name}: ${item.text}`)));

  expect(await Promise.all(asked)).toEqual(
    agents.map((_, index) => ({ by: "boss", verdict: "reply", text: `for agent${index}: question ${index}` })),
  );
  expect(results.filter(({ isRepeat }) => !isRepeat)).toHaveLength(50);
  expect(agents.flatMap(({ messages }) => messages)).toEqual([]);
  expect(await net.json("queue")).toEqual([]);
});

test("500 waiting items are all counted, survive a crash of the server, and can each be reached", async () => {
  const net = await startNet();
  let queue = await watchQueue(net);
  const agents = await Promise.all(Array.from({ length: 5 }, (_, index) => net.agent(`agent${index}`)));
  for (let index = 0; index < 500; index++) void agents[index % 5].request("ask", { question: `number ${index}.` });
  await queue.until((items) => items.length === 500);
  const before = await net.json("queue");

  await net.killServer();
  await net.up();
  queue = await watchQueue(net);

  expect(before).toHaveLength(500);
  expect(queue.items.map(({ id, since }) => [id, since]).sort()).toEqual(
    before.map(({ id, since }) => [id, since]).sort(),
  );
  expect((await net.sb("queue")).stdout.trim().split("\n")).toHaveLength(501);
  await Promise.all(queue.items.map((item) => queue.answer(item, "done")));
  await queue.until((items) => items.length === 0);
});

test("the first answer wins, a repeat is harmless, a late one is stale, and no agent can give one", async () => {
  const net = await startNet();
  const queue = await watchQueue(net);
  const ada = await net.agent("ada");
  const asked = confirm(ada, "Delete the branch?");
  const item = await queue.item("Delete");
  expect(item).toMatchObject({ actor: ada.id, kind: "permission", options: ["allow", "deny"] });

  const asAgent = { env: { STRAW_BOSS_TOKEN: ada.token } };
  expect(await net.sb("queue", "answer", item.id, "allow", asAgent)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("only for: boss"),
  });
  await expect(net.boss.request("queue.dismiss", { id: item.id })).rejects.toMatchObject({ code: "still-blocks" });
  await expect(queue.answer(item, { edit: "ls" })).rejects.toThrow("takes only: allow, deny");

  expect((await net.sb("queue", "answer", item.id, "deny", "keep it")).stdout).toBe("Answered ada: denied: keep it\n");
  expect(await asked).toEqual({ by: "boss", verdict: "deny", reason: "keep it" });
  expect(await queue.answer(item, "deny keep it")).toMatchObject({ isRepeat: true });
  await expect(queue.answer(item, "allow")).rejects.toMatchObject({ code: "stale" });
  await expect(queue.answer({ id: "q-nothing" }, "allow")).rejects.toMatchObject({ code: "unknown-item" });
  expect(await net.log(item.id)).toEqual([
    "created",
    "dismiss!still-blocks",
    "answer!wrong-answer",
    "answer",
    "answer",
    "answer!stale",
  ]);

  const inPane = confirm(ada, "Push?", { ticket: "one" });
  const push = await queue.item("Push?");
  expect(await ada.request("queue.answeredInPane", { ticket: "one" })).toBeNull();
  expect(await inPane).toBeNull();
  await expect(queue.answer(push, "allow")).rejects.toThrow("answered in its own terminal");

  void confirm(ada, "Tag?", { ticket: "two" });
  await queue.answer(await queue.item("Tag?"), "allow");
  const first = { by: "boss", verdict: "allow" };
  expect(await ada.request("queue.answeredInPane", { ticket: "two" })).toEqual(first);
  expect(await confirm(ada, "Tag?", { ticket: "two" })).toEqual(first);
});

test("items rank by kind, then by their wait and by who waits behind them, and a skip keeps the place", async () => {
  const net = await startNet();
  const queue = await watchQueue(net);
  const [ada, bob, cy, dee, eve] = await Promise.all(["ada", "bob", "cy", "dee", "eve"].map((name) => net.agent(name)));
  const names = async (all) => (await net.boss.request("queue", { all })).map(({ name }) => name);
  await report(eve, "idle");
  await report(dee, "failed");
  await queue.until((items) => items.length === 2);
  void ada.request("ask", { question: "first", ticket: "t" });
  const first = await queue.item("first");
  void bob.request("ask", { question: "second" });
  void confirm(cy, "last");
  await queue.until((items) => items.length === 5);
  expect(await names()).toEqual(["cy", "ada", "bob", "dee", "eve"]);
  expect((await net.sb("queue")).stdout).toMatch(/dee .*Its run failed\.\n1 idle: eve/);

  await eve.request("send", { to: "bob", message: "I need your part" });
  await queue.until((items) => items[1].name === "bob" && items[1].behind === 1);

  void ada.request("ask", { question: "first", ticket: "t" });
  await net.boss.request("queue.skip", { id: first.id });
  expect(await names()).toEqual(["cy", "bob", "dee", "eve"]);
  expect(await names(true)).toEqual(["cy", "bob", "ada", "dee", "eve"]);
  await net.boss.request("queue.skip", { id: first.id, minutes: 0.0001 });
  expect(await queue.until((items) => items.find(({ id, place }) => id === first.id && place === "listed"))).toEqual(
    first,
  );

  await ada.request("claims.take", { what: ["lock:db"] });
  for (const agent of [dee, eve]) await agent.request("claims.change", { claim: ["lock:db"] });
  await queue.until((items) => items[1].name === "ada" && items[1].behind === 2);
  await ada.request("claims.release", {});
  await queue.until((items) => items[1].name === "bob");
});

test("only a session that finished by itself is idle in the queue, and a reply is its next order", async () => {
  const net = await startNet();
  const queue = await watchQueue(net);
  const names = ["fresh", "stopped", "watcher", "woken", "done", "tired"];
  const [fresh, stopped, watcher, woken, done, tired] = await Promise.all(names.map((name) => net.agent(name)));
  await report(fresh, "fresh");
  await report(stopped, "interrupted");
  await watcher.request("session.promote", {});
  await watcher.request("session.duty", { duty: "standing", reason: "minds the logs" });
  await fresh.request("send", { to: "woken", message: "more work" });
  for (const agent of [watcher, woken, done, tired]) await report(agent, "idle");
  await queue.until((items) => items.length >= 2);
  expect(queue.items.map(({ name, kind }) => `${name} ${kind}`).sort()).toEqual(["done idle", "tired idle"]);

  await queue.answer(
    queue.items.find(({ name }) => name === "done"),
    "Now the docs",
  );
  expect(await done.received("Now the docs")).toMatchObject({ liftsEscape: true, wakes: true });
  expect((await net.json("queue", "dismiss", "idle")).dismissed).toHaveLength(1);

  await report(tired, "working");
  await report(tired, "idle");
  const again = await queue.item("Finished");
  await tired.request("session.quit", {});
  await queue.gone(again);
  await expect(queue.answer(again, "more")).rejects.toMatchObject({ code: "stale" });
});
