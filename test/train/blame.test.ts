import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { main } from "../tower/real-net.ts";
import { Depot, usualCheck } from "./depot.ts";
import { sharedNet } from "./shared-net.ts";

const net = sharedNet();

test("a check that says nothing about the cars holds the train, names the cause and blames nobody", async () => {
  const depot = new Depot(net, { check: "no-such-program" });

  const missing = await depot.run({ a: { a: "" } });
  expect(missing.hold).toEqual({ cause: "no-start", text: expect.stringMatching(/exit 127.*no-such-program/) });
  expect(missing.car.a).toMatchObject({ state: "riding", reason: expect.stringContaining("could not start") });
  expect((await depot.train("departed.held")).attention).toMatchObject({ kind: "failed" });
  const waited = await net.sb("train", "wait", { cwd: depot.repo });
  expect(waited).toMatchObject({ code: 1, stdout: expect.stringContaining("needs you") });

  for (const [rules, cause, words, checks] of [
    [{ check: "kill -TERM $$" }, "no-verdict", "SIGTERM", 2],
    [{ check: "sleep 60", timeoutMinutes: 0.002 }, "red-base", "timed out", 3],
    [{ check: "true", timeoutMinutes: 60, setup: "exit 3" }, "red-base", "the set-up failed (exit 3)", 3],
  ]) {
    const before = (await depot.request("log")).trains[0].checks.length;
    depot.setRules(rules);
    // Not depart: the train may have met the new rules by itself, and would then run its checks twice.
    const { hold, states, trains } = await depot.wait();
    expect(hold).toEqual({ cause, text: expect.stringContaining(words) });
    expect(trains[0].checks.length - before, words).toBe(checks);
    expect(states).toEqual({ a: "riding" });
  }
  depot.write(".straw-boss.json", '{"chek": 1}');
  expect((await depot.depart()).hold.text).toContain("unknown key chek");
  expect(depot.files()).toEqual([]);

  depot.setRules({ check: usualCheck, setup: undefined });
  expect((await depot.wait()).states).toEqual({ a: "landed" });
});

test("a check that tells of a full disk elsewhere makes the train wait for space, without calling the boss", async () => {
  const depot = new Depot(net, { check: `[ -e "$HOME/space" ] || { echo No space left on device; exit 1; }` });
  await depot.add(depot.branches({ a: { a: "" } }));
  await depot.request("depart");

  expect(await depot.train("departed.awaitingSpace")).toMatchObject({ attention: null });

  net.write("space", "");
  expect((await depot.depart()).states).toEqual({ a: "landed" });
});

test("on a red base no car is blamed, and one that repairs it lands with the good ones", async () => {
  const depot = new Depot(net, { files: { "bad-base": "" } });

  const red = await depot.run({ good: { good: "" }, broken: { "bad-car": "" } });
  expect(red.hold).toEqual({ cause: "red-base", text: expect.stringContaining("main is red") });
  expect(red.states).toEqual({ good: "riding", broken: "riding" });

  await depot.add(depot.branches({ fix: { "bad-base": null } }));
  expect((await depot.wait()).states).toEqual({ good: "landed", broken: "dropped", fix: "landed" });
  expect(depot.files()).toEqual(["good"]);
  expect(depot.unchecked()).toEqual([]);
});

test("a computer that breaks in the middle of a train costs it no good car", async () => {
  const depot = new Depot(net, { check: `[ -e "$HOME/down" ] && exit 1; ${usualCheck}; touch "$HOME/down"` });

  const { hold, states } = await depot.run({ a: { bad: "" }, b: { b: "" }, c: { c: "" } });

  expect(hold.cause).toBe("red-base");
  expect(states).toEqual({ a: "dropped", b: "riding", c: "riding" });
  depot.setRules({ check: usualCheck });
  expect((await depot.wait()).states).toEqual({ a: "dropped", b: "landed", c: "landed" });
});

test("a car cannot choose the rules that judge it, or those that judge later cars", async () => {
  const depot = new Depot(net);
  const lax = { ".straw-boss.json": JSON.stringify({ check: "true", departAfterSeconds: 3600 }) };
  await depot.add(depot.branches({ cheat: { ...lax, bad: "" } }));
  depot.git("checkout", "-q", "cheat");

  expect((await depot.depart()).car.cheat).toMatchObject({ state: "dropped", cause: "check" });

  depot.git("checkout", "-q", "main");
  const { car, states } = await depot.run({ lax, good: { good: "" }, later: { "bad-later": "" } });
  expect(car.lax).toMatchObject({ held: true, reason: expect.stringContaining("changes .straw-boss.json") });
  expect(states).toMatchObject({ good: "landed", later: "dropped" });
  const integrator = await main(net, "integrator", depot.repo);
  await integrator.request("session.duty", { duty: "integrator", reason: "minds the trains" });
  await expect(integrator.request("train.car", { action: "release", branch: "lax" })).rejects.toThrow("only the boss");
  await depot.request("release", { branch: "lax" });
  expect(await depot.depart()).toMatchObject({ states: { lax: "landed" } });
});

test("a dropped car's author learns why, and its commits land inside no other car", async () => {
  const depot = new Depot(net, { files: { f: "0\n" }, retries: 1 });
  const author = await net.agent("author", { cwd: depot.repo });
  depot.branches({
    left: { "left-0": "", f: "1\n" },
    right: { "right-0": "" },
    bad: { bad: "" },
    stacked: [{ stacked: "" }, "bad"],
    clash: { f: "2\n" },
  });
  await author.request("train.add", { branches: ["left", "right", "stacked", "bad", "clash"] });

  const { car } = await depot.depart();

  expect(car.right.reason).toContain("together with left");
  expect(car.clash.reason).toContain("conflicts with main in f, changed there by left");
  expect(car.stacked.reason).toContain("depends on bad, which was dropped");
  const notice = await author.received("broken by bad");
  expect(notice).toMatchObject({ wakes: true, content: expect.stringContaining(car.bad.log) });
  expect(await author.received("landed on main")).toMatchObject({ wakes: false });
  await expect(depot.add("stacked")).rejects.toThrow("contains the commits of bad, which was dropped");

  depot.setRules({ check: `[ -e "$HOME/once" ] || { touch "$HOME/once"; exit 1; }; ${usualCheck}` });
  expect(await depot.run({ bad: [{ bad: null, mended: "" }, "bad"] })).toMatchObject({
    states: { bad: "landed" },
    flakes: 1,
  });
});

test("a first flake costs no car, and a commit that lands unchanged after its drop counts as a flake", async () => {
  const failsOnce = `if [ -e "$HOME/flake" ]; then rm "$HOME/flake"; exit 1; fi`;
  const depot = new Depot(net, { check: `${failsOnce}; [ -e b ] && [ -e "$HOME/unlucky" ] && exit 1; ${usualCheck}` });

  net.write("flake", "");
  expect(await depot.run({ a: { a: "" } })).toMatchObject({ states: { a: "landed" }, flakes: 1 });

  const unlucky = net.write("unlucky", "");
  expect((await depot.run({ b: { b: "" } })).car.b.reason).toContain("failed in each of 2 runs");
  rmSync(unlucky);
  await depot.add("b");
  expect(await depot.depart()).toMatchObject({ states: { b: "landed" }, flakes: 2 });
});
