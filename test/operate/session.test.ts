import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { boxTeam, item } from "../box/setup.ts";
import { bash, call, gate, say } from "../support/model.ts";
import { main, userText } from "../tower/real-net.ts";
import { followBoxes, openTerminal } from "./terminal.ts";

const key = "k3y-of-the-model";
const stored = "k3y-of-a-login";
const closers = [];
let relay, box, ann, bob, pages, fixer, local;
const held = gate();

// One team, and one real pi on its box. The tests follow each other.
beforeAll(async () => {
  const options = { controllers: ["ann", "bob"] };
  ({ relay, box, ann, bob } = await boxTeam(options, (close) => closers.push(close)));
  await box.sb("stop");
  await bob.sees(() => !bob.member(box).box);
  box.env.MODEL_API_KEY = key;
  box.write(
    join(box.env.PI_CODING_AGENT_DIR, "auth.json"),
    JSON.stringify({ other: { type: "api_key", key: stored } }),
  );
  await box.up();
  await bob.sees(() => bob.member(box).box);
  pages = { ann: followBoxes(ann), bob: followBoxes(bob) };
  const request = `Fix it ${box.model.script(bash("echo $MODEL_API_KEY; cat $PI_CODING_AGENT_DIR/auth.json; printf '\\033[2J'"), held)}`;
  await bob.ask("link.dispatch", { device: box.id, request, label: "fixer", repo: bob.project });
  await held.reached;
  fixer = await box.actor(({ name, position }) => name === "fixer" && position === "main");
  local = await main(box, "local", box.project);
  await main(box, "private", box.repo("other"));
}, 90_000);
afterAll(() => Promise.all(closers.map((close) => close())), 30_000);

const audited = async () =>
  (await box.json("operate", "audit")).map(({ name, act, outcome }) => `${name} ${act} ${outcome}`);

test("each controller sees and reaches what the policy grants it, and no agent does", async () => {
  await Promise.all([pages.bob.are("fixer", "tower"), pages.ann.are("fixer", "local", "tower")]);
  expect((await bob.sb("operate")).stdout).toMatch(
    /^box \(\w+\)\nNAME.*\n(.*\n)?fixer +\S+@\w{8} +main \(coordinator\) +working/,
  );
  expect(await bob.json("actor", "show", "fixer@box")).toMatchObject({
    id: `${fixer.id}@${box.id}`,
    box: { name: "box" },
  });
  expect((await bob.ask("cost", { agent: "fixer@box" })).rows[0].key).toBe(`${fixer.id}@${box.id}`);

  expect(await bob.ask("branch.diff", { who: "fixer@box" })).toMatchObject({
    branch: expect.stringContaining("fixer"),
  });

  const refusalOf = (one, command, input) => one.ask(command, input).catch(({ message }) => message);
  const unknown = await refusalOf(bob, "actor.show", { who: "nobody@box" });
  expect(unknown).toMatch(/policy lets this computer reach nothing of that name/);
  for (const who of ["local@box", `${local.id}@box`])
    expect(await refusalOf(bob, "transcript.page", { who })).toBe(unknown);
  expect(await refusalOf(ann, "actor.show", { who: "private@box" })).toBe(unknown);

  const tower = [...pages.bob.actors.values()].find(({ position }) => position === "tower").id;
  expect(await bob.ask("actor.show", { who: tower })).toMatchObject({ context: null, bossEvents: {} });
  expect((await bob.ask("actor.log", { who: tower })).filter(({ detail, was }) => detail || was)).toEqual([]);
  expect(await refusalOf(bob, "transcript.page", { who: tower })).toBe(unknown);
  expect(await refusalOf(ann, "send", { to: tower, message: "Open a main" })).toMatch(/only by dispatch/);

  const agent = await ann.agent("helper");
  await expect(agent.request("send", { to: "local@box", message: "Hi" })).rejects.toThrow(/nobody is called/);
  await ann.json("send", "local@box", "Hello");
  expect((await local.received("Hello")).content).toMatch(
    /^\[sb message \S+ from teammate "ann", an operator of this box and not the boss\]/,
  );

  // Its words take back an operator's Escape, and never that of the box's own boss.
  const report = (activity) => local.request("agent.report", { activity, dialog: null });
  for (const [boss, to, liftsEscape] of [
    [ann, "local@box", true],
    [box, "local", false],
  ]) {
    await report("working");
    await boss.ask("actor.stop", { who: to });
    await report("interrupted");
    await ann.ask("actor.stop", { who: "local@box" }).catch(() => {});
    await ann.ask("send", { to: "local@box", message: `After ${boss.name}` });
    expect(await local.received(`After ${boss.name}`)).toMatchObject({ liftsEscape });
  }
  await report("working");
  await report("failed");
  await ann.ask("queue.answer", { id: (await item(ann, "Its run failed")).id, answer: "Once more" });
  expect((await local.received("Once more")).content).toMatch(/from teammate "ann", an operator/);
});

test("no key, paste or command reaches a shell, /boss, a secret or the server", async () => {
  const terminal = openTerminal(bob, "fixer@box");
  await terminal.shows(/│ \[secret\]\n.*"key":"\[secret\]".*␛\[2J/);
  expect(JSON.stringify(await bob.ask("transcript.page", { who: "fixer@box" }))).not.toMatch(/k3y-of/);

  const paste = (text) => [`\x1b[200~${text}\x1b[201~`];
  for (const [keys, reason] of [
    [[..."!touch pwned"], "no shell"],
    [[..."/boss gui"], "cannot run /boss"],
    [[..."touch pwned", "\x1b[H", "!"], "no shell"],
    [["x/boss stop", "\x01", "\x1b[3~"], "cannot run /boss"],
    [paste("\n \u200b!!touch pwned\r"), "no shell"],
    [["\x1b[A", "\x1b[A"], "cannot run /boss"],
    [["！touch pwned"], "no shell"],
    [["/model"], "cannot run /boss"],
  ]) {
    await terminal.type([...keys, "\r"]);
    expect(terminal.text.split("\n").slice(-2)).toEqual(["❯  ", expect.stringContaining(reason)]);
  }
  // The external editor, suspend, exit, completion and the model's menu.
  for (const key of ["\x07", "\x1a", "\x04", "\t", "\x0c"]) {
    await terminal.keys(key);
    expect(terminal.text).toMatch(/sb: that key does nothing here\.$/);
  }
  await expect(bob.ask("send", { to: "fixer@box", message: " !touch pwned" })).rejects.toThrow(/no shell/);
  for (const [command, input] of [
    ["pane.type", { who: "fixer@box", text: "!touch pwned" }],
    ["actor.send", { who: "fixer@box", event: "demote" }],
    ["close.tab", { who: "fixer@box" }],
  ])
    await expect(bob.ask(command, input)).rejects.toThrow(/secrets, settings and server are out of reach/);
  await expect(bob.ask("send", { to: "fixer@box", message: "x".repeat(2 ** 20) })).rejects.toThrow(/too long to send/);
  expect(await box.ask("messages.queued", { who: fixer.id })).toEqual([]);
});

test("a headless main is interrupted, typed to and answered, and a line never answers a question that came later", async () => {
  const terminal = openTerminal(bob, "fixer@box");
  await terminal.keys("\x1b");
  await terminal.shows("fixer · interrupted");
  const asking = gate(call("boss_ask", { question: "Which colour?", options: ["red", "blue"] }));
  await terminal.keys(`/srv/app.ts is wrong ${box.model.script(asking, gate(say("Painted.")))}\r`);
  expect(userText(await asking.reached)).toMatch(
    /from teammate "bob", an operator of this box and not the boss\]\n\/srv\/app.ts is wrong/,
  );

  await terminal.keys("2");
  asking.open();
  await terminal.shows(/Which colour\?\n {2}1\. red\n {2}2\. blue/);
  await terminal.keys("\r");
  await terminal.shows(/❯ 2 \nsb: a question came while you typed/);
  await terminal.keys("\r");
  await box.model.request("answered: blue");
});

test("the audit log names who did what and holds no content, and the relay stores nothing of a session", async () => {
  expect(await audited()).toEqual(
    expect.arrayContaining([
      "bob open allowed",
      "bob pane.watch allowed",
      "bob send refused: no-shell",
      "bob close.tab refused: not-offered",
      "bob actor.stop allowed",
      "bob queue.answer allowed",
      "ann send allowed",
    ]),
  );
  const forAdmin = await ann.json("operate", "audit", "box");
  const session = forAdmin.find(({ name }) => name === "bob").session;
  expect(JSON.stringify([forAdmin, await box.ask("actor.log", { who: session })])).not.toMatch(
    /pwned|app\.ts|nobody|Hello/,
  );
  await expect(bob.ask("operate.audit", { box: "box" })).rejects.toThrow(/only an admin/);

  // Each envelope names its lane in the clear. The dispatch and its news are a few mails; the keys so far are hundreds.
  const stored = readdirSync(relay.data).map((file) => readFileSync(join(relay.data, file), "latin1"));
  const envelopes = new Set(stored.join().match(/\xa4lane\xa4(mail|live)\xa3seq.{9}/gs));
  expect([...envelopes].filter((header) => header.includes("live"))).toEqual([]);
  expect(envelopes.size).toBeGreaterThan(0);
  expect(envelopes.size).toBeLessThan(40);
});

test("a tightened policy ends a session at once, with its reason, and what it showed is gone", async () => {
  const [bobs, anns] = [openTerminal(bob, "fixer@box"), openTerminal(ann, "local@box")];
  await Promise.all([bobs.shows("❯"), anns.shows("❯")]);
  box.setPolicy({ operate: ["admins"], operateAll: [] });
  expect((await bobs.ended).message).toBe(
    "box cannot be operated: the box's policy does not let this computer operate it.",
  );
  expect((await anns.ended).message).toMatch(/policy for this computer has changed/);
  await Promise.all([pages.bob.are(), pages.ann.are("tower")]);
  await expect(bobs.keys("x")).rejects.toThrow(/does not let this computer operate it/);
  expect(await audited()).toEqual(expect.arrayContaining(["bob end revoked", "ann end rightsChanged"]));

  box.write(box.policyPath, "{");
  await pages.ann.are();
  expect((await ann.ask("operate"))[0].refusal).toMatch(/until root mends its policy/);
  box.setPolicy();
  await Promise.all([pages.bob.are("fixer", "tower"), pages.ann.are("fixer", "local", "tower")]);
});

test("a session comes back after the relay did, and ends at once when its controller is removed", async () => {
  await relay.kill();
  await pages.bob.are();
  await expect(bob.ask("actor.show", { who: "fixer@box" })).rejects.toThrow(/offline/);
  await relay.start();
  await Promise.all([pages.bob.are("fixer", "tower"), pages.ann.are("fixer", "local", "tower")]);

  const terminal = openTerminal(bob, "fixer@box");
  await terminal.shows("❯");
  await ann.ask("link.remove", { team: ann.team.id, device: bob.id });
  expect((await terminal.ended).message).toMatch(/not in one team any more/);
  await pages.bob.are();
  await box.until(async () => (await audited()).includes("bob end removed"));
});
