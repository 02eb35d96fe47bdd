import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, call, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { main, towerNet, userText } from "../tower/real-net.ts";
import { barrier, Depot, linesOf, usualCheck } from "./depot.ts";
import { sharedNet } from "./shared-net.ts";

const net = sharedNet();

test("an unknown, empty, landed, unfinished or queued branch is refused by name, and nothing is queued with it", async () => {
  const depot = new Depot(net);
  depot.branches({ good: { good: "" }, dirty: { dirty: "" }, undone: { x: "" }, top: [{ top: "" }, "good"] });
  depot.branches({ undone: [{ x: null }, "undone"] });
  depot.git("branch", "empty");
  depot.git("worktree", "add", "-q", join(net.home, "tree"), "dirty");
  net.write("tree/forgotten", "");
  depot.git("worktree", "add", "-qb", "midway", join(net.home, "rebasing"), "good");
  net.git(join(net.home, "rebasing"), "-c", "sequence.editor=echo break >", "rebase", "-i", "main");

  for (const [branch, words] of [
    ["nope", "nope is unknown"],
    ["--all", "--all is unknown"],
    ["go*", "go* is unknown"],
    ["main", "main is the base"],
    ["empty", "empty is empty"],
    ["undone", "undone is empty"],
    ["dirty", "dirty has uncommitted changes"],
    ["midway", "is rebasing midway"],
  ]) {
    await expect(depot.add(["good", branch])).rejects.toThrow(words);
  }
  expect([(await depot.request("status")).cars, depot.git("for-each-ref", "refs/straw-boss")]).toEqual([[], ""]);
  await depot.add("top");
  await expect(depot.add("top")).rejects.toThrow("top is already queued");
  await expect(depot.add("good", { after: ["top"] })).rejects.toThrow("wait for each other");
  await depot.add("good");
  await depot.request("hold", { branch: "good" });
  expect((await depot.depart()).car.top).toMatchObject({ state: "waiting", reason: "after good" });
  await depot.request("release", { branch: "good" });
  expect((await depot.depart()).states).toEqual({ top: "landed", good: "landed" });
  await expect(depot.add("good")).rejects.toThrow("good has already landed");
});

test("trains form in order: when full, alone where asked, and behind the train ahead", async () => {
  const check = barrier(net);
  const depot = new Depot(net, { maxCars: 2, check: `${check.stop}; ${usualCheck}` });
  depot.branches(Object.fromEntries([..."abcdef"].map((name) => [name, { [name]: "" }])));
  check.arm();

  await depot.add(["a", "b", "c"]);
  await check.reached();
  await depot.add("d", { alone: true });
  await depot.add(["e", "f"], { after: ["f"] });
  await depot.request("depart");
  await depot.train("boarding.due");
  await check.open();
  await depot.wait();

  const { trains } = await depot.request("log");
  expect(trains.map(({ landed }) => landed.join(""))).toEqual(["ab", "c", "d", "fe"]);
  const steps = await net.boss.request("actor.log", { who: trains[0].id });
  expect(steps.find(({ to }) => to[0].startsWith("departed"))).toMatchObject({ event: "lineUp" });
});

test("a pi queues its branch; the integrator sees each car, and only it or the boss may hold and return one", async () => {
  const depot = new Depot(net);
  depot.branches({ a: { a: "" }, b: { b: "" }, bad: { bad: "" } });
  const integrator = await main(net, "integrator", depot.repo);
  await integrator.request("session.duty", { duty: "integrator", reason: "minds the trains" });
  const pi = await net.pi({ cwd: depot.repo, name: "author" });
  const car = (action, branch, note) => call("train_car", { action, branch, note });

  const [queued, , refused, init] = await pi.run(
    net.model.script(car("add", "a", "Adds a"), car("add", "b"), car("hold", "a"), bash("sb train init --check true")),
  );
  expect(queued.text).toMatch(/^Queued a at/);
  expect(refused).toMatchObject({ isError: true, text: expect.stringContaining("the integrator or the boss") });
  expect(init.text).toContain("only for: boss");
  await integrator.received("Its author's note: Adds a");

  await integrator.request("train.car", { action: "hold", branch: "a", note: "not yet" });
  const [again] = await depot.add(depot.branches({ a: [{ a2: "" }, "a"] }));
  expect(again).toMatchObject({ held: true, reason: expect.stringContaining("not yet") });
  await integrator.request("train.car", { action: "return", branch: "b", note: "needs tests" });
  expect(await pi.received("was dropped")).toContain("returned by integrator: needs tests");
});

test("the tower hears of a conflict, and of a drop whose author is gone; without a tower, the boss does", async () => {
  const net = await startNet(towerNet());
  const depot = new Depot(net);
  const author = await net.agent("author", { cwd: depot.repo });
  await author.request("train.add", { branches: depot.branches({ bad: { bad: "" } }) });
  await depot.depart();

  await net.boss.request("session.leave", { who: author.id });

  expect((await net.actor("car bad", "unheard")).attention.text).toContain("bad was dropped: the check failed");
  await depot.add(depot.branches({ bad: [{ bad: null, good: "ours" }, "bad"] }));
  await net.actor("car bad", "told");

  const other = new Depot(net);
  await other.run({ wrong: { bad: "" } });
  await net.actor("car wrong", "unheard");
  await other.add(other.branches({ right: [{ bad: null, fine: "" }, "wrong"] }), { replaces: ["wrong"] });
  await net.actor("car wrong", "told");

  net.model.otherwise = () => call("tower_done");
  const lead = await main(net, "lead", depot.repo);
  await lead.request("train.add", { branches: depot.branches({ worse: { "bad-too": "" } }) });
  await net.boss.request("session.leave", { who: lead.id });
  await depot.depart();
  expect(userText(await net.model.request("The author of this car is gone"))).toContain("broken by bad-too");
  const tower = await net.actor(({ position }) => position === "tower");
  expect(await net.actor("app-train-2")).toMatchObject({ parent: tower.id });

  const clashing = await net.agent("clashing", { cwd: depot.repo });
  depot.git("branch", "clash", "main~");
  await clashing.request("train.add", { branches: depot.branches({ clash: [{ good: "theirs" }, "clash"] }) });
  await depot.depart();
  expect(userText(await net.model.request("open an integrator"))).toContain("conflicts with main in good");
});

test("a reviewer can veto a car but cannot pass one, and one without a verdict holds it", async () => {
  const net = await startNet(towerNet());
  const depot = new Depot(net, { review: true });
  const verdicts = { sly: "It leaks a key.\nVETO: leaks a key", bad: "NO VETO", good: "**NO VETO**", vague: "Hm." };
  net.model.otherwise = ({ messages }) =>
    say(Object.entries(verdicts).find(([name]) => messages.some(({ text }) => text.includes(`(branch ${name})`)))[1]);

  const { car } = await depot.run({ sly: { sly: "" }, bad: { bad: "" }, good: { good: "" }, vague: { vague: "" } });

  expect(car).toMatchObject({
    sly: { state: "dropped", reason: "its reviewer vetoed it: leaks a key" },
    bad: { state: "dropped", cause: "check" },
    good: { state: "landed" },
    vague: { held: true, reason: expect.stringContaining("gave no verdict") },
  });
});

test("a deploy waits for the boss without holding up trains, and one that fails to verify is rolled back", async () => {
  const note = (words) => `echo ${words} >> "$HOME/steps"`;
  const deploy = {
    run: note("run $STRAW_BOSS_COMMIT"),
    verify: "[ ! -e b ]",
    rollback: note("back $STRAW_BOSS_PREVIOUS"),
  };
  const depot = new Depot(net, { deploy });
  await depot.run({ a: { a: "" } });
  const first = await depot.train("deploying.approval");
  expect(first.attention).toMatchObject({ kind: "permission", text: expect.stringMatching(/^Deploy main/) });
  await depot.run({ b: { b: "" } });
  await net.actor(first.id, "arrived");
  expect(linesOf(join(net.home, "steps"))).toEqual([]);

  await net.boss.request("actor.send", { who: (await depot.train("deploying.approval")).id, event: "deploy" });

  expect((await depot.train("deploying.unsettled")).attention.text).toMatch(/Verifying failed.*rollback succeeded/);
  const [tip, start] = depot.git("rev-parse", "main", "main~2").split("\n");
  expect(linesOf(join(net.home, "steps"))).toEqual([`run ${tip}`, `back ${start}`]);

  // The boss's new rules count, and a deploy that never started is not rolled back.
  depot.setRules({ setup: "exit 3" });
  const { id } = await depot.train("deploying.unsettled");
  await net.boss.request("actor.send", { who: id, event: "deploy" });
  await net.actor((train) => train.id === id && train.attention?.text.includes("did not start"));
  expect(linesOf(join(net.home, "steps"))).toHaveLength(2);
});
