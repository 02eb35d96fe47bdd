import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AutoMode } from "../../actors/auto/auto-mode.ts";
import { AutoRecord } from "../../actors/auto/record.ts";
import { keepUnanswered } from "../../actors/auto/unanswered.ts";
import { AttentionItems } from "../../actors/queue/attention.ts";
import { Items } from "../../actors/queue/items.ts";
import { Listing } from "../../actors/queue/listing.ts";
import { readMoment } from "../../src/auto/read-moment.ts";
import { eventually } from "../hosts/scratch-hosts.ts";
import { confirm, watchQueue } from "../queue/watch-queue.ts";
import { call } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { playedNet } from "../tower/played-net.ts";
import { main, towerNet } from "../tower/real-net.ts";
import { Depot } from "../train/depot.ts";

test("in auto mode nothing waits and nothing is granted, and switching off brings the open items back", async () => {
  const net = await startNet();
  let queue = await watchQueue(net);
  const ada = await net.agent("ada");
  const before = [confirm(ada, "Force-push?"), ada.request("ask", { question: "Tabs or spaces?" })];
  void confirm(ada, "A dialog that the boss opened", { holdsUpWork: false });
  await queue.until((items) => items.length === 3);
  expect(await net.sb("auto", "on", { env: { STRAW_BOSS_TOKEN: ada.token } })).toMatchObject({ code: 1 });

  await net.json("auto", "on");
  const denied = { by: "auto", verdict: "deny", reason: expect.stringContaining("park the task") };
  const during = [confirm(ada, "Drop the table?"), ada.request("ask", { question: "Rewrite it all", kind: "plan" })];
  expect(await Promise.all([...before, ...during])).toEqual([denied, denied, denied, denied]);
  expect(await ada.request("ask", { question: "Tabs or spaces?" })).toEqual(denied);
  expect((await net.sb("queue")).stdout).toBe("Nobody is stuck.\nAuto mode is on.\n3 parked (sb queue --all)\n");

  await net.killServer();
  await net.up();
  queue = await watchQueue(net);
  expect(queue.auto).toMatchObject({ on: true, until: null });
  const { stdout } = await net.sb("auto", "off");
  expect(stdout).toMatch(
    /Parked for you: 3\n[\s\S]*ada, question: Tabs or spaces\?\nRefused: 2\n.*Force-push\?\n.*Drop the table/,
  );
  await queue.until((items) => items.every(({ place }) => place === "listed"));

  const back = await net.agent("ada", { sessionId: ada.sessionId });
  const plan = await queue.item("Rewrite it all");
  const askedAgain = back.request("ask", { question: "Rewrite it all", kind: "plan" });
  await queue.gone(plan);
  const successor = await queue.item("Rewrite it all");
  expect(successor).toMatchObject({ since: plan.since, asker: "waiting" });
  await queue.answer(successor, "allow");
  expect(await askedAgain).toEqual({ by: "boss", verdict: "allow" });
  await queue.answer(await queue.item("Tabs"), "Spaces");
  expect(await back.received('"Tabs or spaces?"\nThe answer: Spaces')).toMatchObject({
    liftsEscape: true,
    wakes: true,
  });

  await net.boss.request("auto.on", { until: "0.05s" });
  expect(await queue.item("Auto mode has ended")).toMatchObject({ kind: "idle", dismissable: true });
  expect(queue.auto.on).toBe(false);
});

test("a tower decides what its memory covers, with the basis on record", async () => {
  const net = await startNet(towerNet());
  const queue = await watchQueue(net);
  const repo = net.repo();
  const ada = await main(net, "ada", repo);
  await net.json("memory", "add", "New services use Postgres", { cwd: repo });
  const [{ id: basis }] = await net.json("memory", { cwd: repo });
  await net.boss.request("auto.on", {});

  const script = net.model.script(
    call("tower_reply", { to: "ada", message: "Use Postgres", basis }),
    call("tower_done", { note: "Answered" }),
  );
  await ada.request("ask", { question: `Which store? ${script}` });

  expect((await ada.received("Use Postgres")).liftsEscape).toBe(false);
  await queue.until((items) => items.length === 0);
  // A cost is booked without a step of any actor.
  await eventually(async () => (await net.boss.request("report", {})).cost).toBeGreaterThan(0);
  const { report } = await net.boss.request("auto.off", {});
  expect(report.decided).toMatchObject([{ name: "ada", answer: "Use Postgres", basis: "New services use Postgres" }]);
});

test("a tower's memory proposal is parked, and its one reply to two questions closes neither, nor does their asker's end", async () => {
  const net = playedNet();
  const items = new Items(net.runtime);
  new AttentionItems(net.runtime, items);
  new AutoMode(net.runtime, items).switchOn(null);
  const ada = net.main("ada");
  const handOver = (_, { text }) => ada.call("question", text, { reply: true });
  const record = new AutoRecord(net, new Listing(net, items, { waitingOn: () => 0 }), { ask: handOver });
  keepUnanswered(net.runtime, items);
  net.exchange.onReply((reply) => record.towerReplied(reply));
  const basis = net.memory.add(net.towers.open("/app"), "decision", "Use Postgres").id;
  const topic = items.topic("test", () => {});
  for (const text of ["Which store?", "Delete the old data?"])
    topic.raise({ key: text, actor: ada.id, kind: "question", text, inAuto: "release" });
  const run = await net.run();

  run.reply("ada", "Postgres", basis);
  await run.done();
  const cites = net.boss(net.tower(), "Use pnpm");
  net.memory.propose((await net.run()).now(), "decision", "Use pnpm", cites);

  expect(record.since(0).decided).toEqual([]);
  expect(items.open().map(({ active }) => active.has("open.place.parked"))).toEqual([true, true, true]);
  expect(net.memory.list(net.tower().id)).toHaveLength(1);

  ada.quit();
  expect(record.since(0).parked.map(({ text }) => text)).toEqual([
    expect.stringContaining("wants to remember"),
    "ada ended before you answered: Which store?",
    "ada ended before you answered: Delete the old data?",
  ]);
});

test("a budget, a breaker and a folder's trust are parked, and come back when auto mode ends", async () => {
  const net = await startNet(towerNet({ breakers: { exchanges: 2 } }));
  const queue = await watchQueue(net);
  await net.boss.request("auto.on", {});
  const message = { role: "assistant", usage: { input: 1, cost: { total: 5 } } };
  const transcript = net.write("ada.jsonl", `${JSON.stringify({ type: "message", timestamp: new Date(), message })}\n`);
  const [, bob, cy] = await Promise.all([net.agent("ada", { transcript }), net.agent("bob"), net.agent("cy")]);

  await net.boss.request("cost", {});
  await net.json("budget", "set", "agent", "ada", "--usd", "1");
  await bob.request("send", { to: "cy", message: "Thanks" });
  await cy.request("send", { to: "bob", message: "Thanks" });
  await net.json("open", "Go", { cwd: net.repo("app", { ".pi/APPEND_SYSTEM.md": "Project words" }) });

  const parked = await Promise.all(["is used up", "to and fro", "Trust"].map(queue.item));
  expect(parked).toMatchObject(Array(3).fill({ place: "parked", asker: "waiting" }));
  await net.boss.request("auto.off", {});
  expect(await net.boss.request("queue", {})).toEqual(
    expect.arrayContaining(parked.map(({ id }) => expect.objectContaining({ id }))),
  );
});

test("trains run on in auto mode, a deploy and a held train are parked, and the report names it all", async () => {
  const net = await startNet();
  const queue = await watchQueue(net);
  await net.boss.request("auto.on", {});
  const depot = new Depot(net, { deploy: { run: 'touch "$HOME/deployed"' } });
  await depot.run({ good: { "a.txt": "a" }, broken: { "bad.txt": "b" } });
  const deploy = await queue.item("Deploy main");
  depot.write("c.txt", "the boss's own");
  await depot.run({ blocked: { "c.txt": "c" } });
  await depot.add(depot.branches({ later: { "d.txt": "d" } }));
  const held = await queue.until((items) => items.find(({ text, behind }) => text.includes("c.txt") && behind === 2));

  expect([deploy, held]).toMatchObject([{ place: "parked" }, { place: "parked", dismissable: false }]);
  expect(queue.items.filter(({ kind }) => kind === "failed").map(({ name }) => name)).toEqual([
    held.name,
    "car broken",
  ]);
  expect((await net.sb("report", "--since", "1h")).stdout).toMatch(
    /Landed: 1\n {2}good in app\nDropped: 1\n {2}broken in app: .*\nParked for you: 3\n.*Deploy main/,
  );
  expect(existsSync(join(net.home, "deployed"))).toBe(false);
  expect((await queue.answer(deploy, "allow")).answer.picks).toEqual([["Deploy"]]);
});

test("a moment is a span, the nearest time of day on its side of now, or a date", () => {
  const at = (day, hour, minute = 0) => new Date(2030, 0, day, hour, minute).getTime();
  const now = at(15, 22);
  const future = ["1h30m", "07:30", "7am", "11 PM", "2030-01-20", "2030-01-20 08:00"];
  expect(future.map((text) => readMoment(text, now, "future"))).toEqual([
    at(15, 23, 30),
    at(16, 7, 30),
    at(16, 7),
    at(15, 23),
    at(20, 0),
    at(20, 8),
  ]);
  expect(["2d", "23:00"].map((text) => readMoment(text, now, "past"))).toEqual([at(13, 22), at(14, 23)]);
  for (const text of ["7", "25:00", "soon", "2030-02-31", "2030-13-01", `${"9".repeat(20)}d`])
    expect(() => readMoment(text, now, "future")).toThrow("no time");
  expect(() => readMoment("2030-01-01", now, "future")).toThrow("not in the future");
});
