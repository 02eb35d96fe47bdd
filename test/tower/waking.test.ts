import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../actors/runtime/until.ts";
import { playedNet } from "./played-net.ts";

test("a tower opens at the first promotion, outlives its mains, and is one per workspace", async () => {
  const net = playedNet();
  const lead = net.main("lead");
  const { id } = net.tower();
  net.main("second").quit();
  lead.quit();
  expect(net.towers.open("/app")).toMatchObject({ id, ended: false });
  expect(net.towers.open("/other/app").context.name).toMatch(/^tower-app-\w+$/);
  net.towers.ask(net.tower(), { type: "close" });
  expect(net.towers.find("/app")).toBeUndefined();
  net.towers.wake("/app", "News");
  expect((await net.run("tower-app")).now().context.desk).toBe(id);
});

test("only what needs judgement wakes a tower, and a run reads just the digest that none has seen", async () => {
  const net = playedNet();
  const lead = net.main("lead");
  lead.call("milestone", "Parser done");
  lead.call("shared", "Editing a.ts", { claims: "clear" });
  net.sessions.rename({ id: lead.id }, "parser");
  net.sessions.setDuty(net.runtime.actors.get(lead.id), "standing", "minds the queue");
  net.mail.notify(net.tower().id, "A short notice");
  net.mail.notify(net.tower().id, `A long notice ${"x".repeat(500)} to its end`);
  expect(await net.starting()).toEqual([]);

  lead.call("shared", "Touching the database", { claims: "unknown" });
  await net.settle();
  lead.call("shared", "Port 80", { claims: "clash" });
  const first = await net.run();
  for (const news of ["Parser done", "lead is now called parser", "minds the queue", "A short notice", "to its end"])
    expect(first.text).toContain(news);
  expect(first.text).toMatch(/Touching the database.*Port 80/s);
  lead.call("milestone", "Lexer done");
  first.reply("parser", "Look at the logs");
  await first.done("Asked parser");
  expect(await net.starting()).toEqual([]);

  lead.call("milestone", "Logs are fine");
  const second = await net.run();
  expect(second.text).toMatch(/Asked parser.*Lexer done.*Logs are fine/s);
  expect(second.text).not.toContain("Parser done");
  await second.done();
  lead.call("milestone", "Nobody waits for this one");
  expect(await net.starting()).toEqual([]);
});

test("a setting makes every milestone wake the tower", async () => {
  const net = playedNet({ everyMilestone: true });
  net.main("lead").call("milestone", "Done");
  expect(await net.starting()).toEqual(["tower-app"]);
});

test("runs keep to their limit, and the boss's goes first", async () => {
  const net = playedNet({ max: 2 });
  for (const name of ["a", "b", "c"]) {
    net.towers.wake(`/${name}`, "Work");
    await net.pass(0.01);
  }
  net.boss(net.towers.open("/d"), "Hello");
  expect(await net.starting()).toEqual(["tower-a", "tower-b"]);
  await (await net.run("tower-a")).done();
  expect(await net.starting()).toEqual(["tower-b", "tower-d"]);
  await (await net.run("tower-b")).done();
  expect(await net.starting()).toEqual(["tower-d", "tower-c"]);
});

test("wakeAfter survives a restart, and stops after six self-wakes in a row", async () => {
  const net = playedNet();
  net.towers.wake("/app", "Watch the build");
  await (await net.run()).done(null, 10);
  net.start();
  await net.pass(9);
  expect(await net.starting()).toEqual([]);
  for (let wake = 1; wake <= 6; wake++) {
    await net.pass(10);
    const run = await net.run();
    expect(run.text).toContain("You asked to be woken");
    await run.done(null, 10);
  }
  await net.pass(60);
  expect(await net.starting()).toEqual([]);

  net.towers.wake("/app", "News");
  await (await net.run()).done(null, 10);
  await net.pass(10);
  expect(await net.starting()).toEqual(["tower-app"]);
});

test("a brief stays within 8,000 characters at every limit, with all of the memory and a count of what is cut", async () => {
  const net = playedNet();
  const mains = Array.from({ length: 40 }, (_, index) => net.main(`main-${index}-${"n".repeat(50)}`));
  for (const kind of ["instruction", "decision"]) {
    for (let index = 0; index < 16; index++) net.memory.add(net.tower(), kind, `${kind}-${index}-`.padEnd(93, "m"));
    expect(() => net.memory.add(net.tower(), kind, "One more")).toThrow(/is full/);
  }
  net.towers.records.leaveNote(net.tower().id, "note ".repeat(200), null);
  for (let index = 0; index < 9; index++) net.towers.records.leaveNote(net.tower().id, "p".repeat(100), "ada");
  for (let index = 0; index < 500; index++) mains[0].call("milestone", `Step ${index} ${"s".repeat(900)}`);
  for (const main of mains) main.call("blocked", "q".repeat(500), { reply: true });

  const [brief] = (await net.run()).text.match(/^\[sb brief.*?\[sb end .*?\]/s);
  expect(brief.length).toBeLessThanOrEqual(8000);
  expect(net.memory.list(net.tower().id).filter(({ text }) => brief.includes(text))).toHaveLength(32);
  expect(brief).toMatch(/Replies that you owe.*Mains:.*note note.*500 milestone.*Step 499/s);
});

test("broadcasts that no later run could take along wake the tower, so that they never clog its inbox", async () => {
  const net = playedNet();
  const from = { role: "main", id: net.main("lead").id, name: "lead" };
  const broadcast = (length) =>
    net.mail.send({ from, to: net.tower().id, kind: "broadcast", wakes: false, text: "b".repeat(length) });
  broadcast(70_000);
  await (await net.run()).done();
  for (let count = 0; count < 50; count++) broadcast(400);
  expect(await net.starting()).toEqual([]);
  broadcast(400);
  await (await net.run()).done();
  expect(net.mail.inbox(net.tower().id).length).toBeLessThan(2);
});

test("only the latest runs' files are kept, and a conversation's always", async () => {
  const net = playedNet({ keep: 2 });
  const files = [];
  for (const isConversation of [true, false, false, false]) {
    if (isConversation) net.boss(net.towers.open("/app"), "Hello");
    else net.towers.wake("/app", "Work");
    const run = await net.run();
    files.push(run.now().context.transcript);
    mkdirSync(dirname(files.at(-1)), { recursive: true });
    writeFileSync(files.at(-1), "");
    await run.done();
    await until(net.runtime, () => run.now().ended, AbortSignal.timeout(10_000));
  }
  expect(files.map((file) => existsSync(file))).toEqual([true, false, true, true]);
});

test("a conversation goes on in one session file, until the boss starts afresh", async () => {
  const net = playedNet();
  const files = [];
  for (const isNew of [false, false, true]) {
    if (isNew) net.towers.ask(net.tower(), { type: "new" });
    net.boss(net.towers.open("/app"), "Hello");
    const run = await net.run();
    files.push(run.now().context.transcript);
    await run.settles();
  }
  expect(files.map((file) => file === files[0])).toEqual([true, true, false]);
});

test("teammates' runs leave a place for the towers' own", async () => {
  const net = playedNet({ max: 2 });
  for (const peer of ["ada", "bob"]) net.runs.request(net.towers.open("/app"), { kind: "ally", peer });
  expect(await net.starting()).toEqual(["tower-app"]);
  net.boss(net.towers.open("/web"), "Hello");
  expect(await net.starting()).toEqual(["tower-app", "tower-web"]);
});
