import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dispatch, withPi } from "../fleet/support.ts";
import { bash, call, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { readSession } from "../support/pi.ts";

const ungated = { config: { planFirst: false } };
const launcher = { model: "scripted/m1", models: ["scripted/m1", "scripted/m2"], trusted: null };
const start = (name, task, more) => call("subagent", { name, task, agent: "scout", ...more });

test("a child has its role's prompt, tools and model, its launcher's environment, and a scout cannot edit", async () => {
  const net = await startNet(ungated);
  const repo = net.repo("my app", {
    ".pi/agents/tester.md": "\ufeff---\r\nmodel: m2\r\ntools: read, bash\r\n---\r\n\r\nYou test things.\r\n",
    ".pi/agents/scout.md": "---\ntools: [read, bash, write]\n---\nMy own scout.",
  });
  const lead = await net.pi({ cwd: repo, env: { MY_KEY: "launchers", STRAW_BOSS_TAB: "t" } });
  const [tester, scout] = [gate(), gate()];
  const testerTask = net.model.script(bash("echo $MY_KEY-$STRAW_BOSS_TAB-$STRAW_BOSS_LAUNCH; sb actor ls"), tester);
  const scoutTask = net.model.script(call("write", { path: "x", content: "" }), bash("touch x"), scout);
  const results = await lead.run(
    net.model.script(
      start("t", testerTask, { agent: "Tester" }),
      start("s", scoutTask),
      start("m", "task", { model: "gpt-9" }),
    ),
  );

  expect(results[2].text).toBe(
    "sb: the model gpt-9 is not available. Leave model out, or use one of: scripted/m1, scripted/m2.",
  );
  expect(await tester.reached).toMatchObject({ model: "m2", tools: ["read", "bash"] });
  const { messages } = await tester.reached;
  expect(messages[0].text).toContain("You test things.");
  expect(messages.at(-1).text).toMatch(/^launchers--\nNAME/);
  expect(await scout.reached).toMatchObject({ model: "m1", tools: ["read", "grep", "find", "ls"] });
  expect((await scout.reached).messages[0].text).toContain("My own scout.");
  expect(existsSync(join(repo, "x"))).toBe(false);
});

test("what cannot start is refused at once and leaves nothing behind; a role's thinking and a new folder can start", async () => {
  const net = await startNet(ungated);
  const repo = net.repo("app", {
    ".pi/agents/broken.md": "---\ntools: read\nNo end",
    ".pi/agents/deep.md": "---\nthinking: High\n---\n",
    ".pi/agents/odd.md": "---\nthinking: hard\n---\n",
    "src/a": "",
  });
  const lead = await net.agent("lead", { cwd: repo, env: withPi(net, "touch started") });
  const refusalOf = (input) =>
    lead.request("subagent.start", { name: "w", task: "t", launcher, ...input }).catch(({ message }) => message);

  expect(await refusalOf({ agent: "broken" })).toMatch(
    /broken\.md cannot be used: its front matter has no closing ---/,
  );
  expect(await refusalOf({ agent: "odd" })).toMatch(/odd\.md cannot be used: thinking/);
  expect(await refusalOf({ cwd: "missing" })).toMatch(/missing is no folder/);
  expect(await refusalOf({ worktree: { branch: "main" } })).toMatch(/main is checked out in/);
  expect(await refusalOf({ worktree: { branch: "--force" } })).toMatch(/no valid branch name/);
  expect(await refusalOf({ worktree: { branch: "main/fix" } })).toMatch(/cannot have main\/fix beside the branch main/);
  expect(await refusalOf({ worktree: { base: "--all" } })).toMatch(/the base --all is no commit/);
  expect(await refusalOf({ worktree: true, cwd: net.home })).toMatch(/in no git repository/);
  expect(await refusalOf({ name: "a\nb" })).toMatch(/name: must be one line/);
  expect(await refusalOf({ task: "x".repeat(300_000) })).toMatch(/limits\.messageBytes/);
  expect(net.git(repo, "branch", "--format=%(refname:short)")).toBe("main");
  expect((await lead.request("subagent.list", {})).children).toEqual([]);

  await refusalOf({ agent: "scout" });
  await net.actor("w", "ended");
  expect(await refusalOf({ name: "W" })).toMatch(/already have a subagent called W.*subagent_resume/);
  expect((await net.log("lead")).at(-1)).toBe("dispatch!name-taken");

  net.write(join(repo, "uncommitted/a"), "");
  for (const [name, input, model, folder] of [
    ["a", { cwd: "src", launcher: { ...launcher, model: "scripted/m1:low" } }, "scripted/m1:high", "src"],
    ["b", { cwd: "uncommitted", model: "m2:off" }, "scripted/m2:off", ""],
  ]) {
    await refusalOf({ name, agent: "deep", worktree: true, ...input });
    const { context } = await net.boss.request("actor.show", { who: (await net.actor(name, "ended")).id });
    expect(context.model).toBe(model);
    expect(existsSync(join(context.worktree.path, folder, "started"))).toBe(true);
  }
});

test("workers start beside branches that are in their way, a stray one is reported, and a raised limit counts", async () => {
  const net = await startNet({ config: { planFirst: false, limits: { children: 1 } } });
  const repo = net.repo();
  const env = withPi(net, "[ -e ~/stay ] && exec sleep 600; git checkout -q --detach; git commit -qm A --allow-empty");
  const lead = await net.agent("lead", { cwd: repo, env });
  for (const [name, inTheWay, branch] of [
    ["api", "sb/api/old", "sb/api-"],
    ["docs", "sb", "sb-docs-"],
  ]) {
    net.git(repo, "branch", inTheWay);
    const { worktree } = await dispatch(lead, name, "Work");
    const { content } = await lead.received(`${name} died`);
    expect(content).toContain(`Branch ${branch}`);
    expect(content).toContain(`not on that branch. Its work may be at ${net.git(worktree.path, "rev-parse", "HEAD")}`);
    net.git(repo, "branch", "-D", inTheWay, worktree.branch);
  }

  net.write("stay", "");
  for (const name of ["one", "two", "three", "four"]) await dispatch(lead, name, "Wait", { agent: "scout" });
  await net.actor(({ name, pid }) => name === "one" && pid);
  net.write(net.paths.config, JSON.stringify({ limits: { children: 3 }, towerRuns: { spare: false } }));
  await net.killServer();
  Object.assign(net.env, env);
  await net.up();
  await net.actor("three", "launched");
  expect((await net.actor("four")).states).toEqual(["queued"]);
});

test("a child that dies is reported with its last output and can be resumed; the next one has waited its turn", async () => {
  const net = await startNet({ config: { planFirst: false, limits: { children: 1 } } });
  const lead = await net.pi({ cwd: net.repo(), name: "lead" });
  const busy = gate();
  const first = start("one", net.model.script({ ...bash("touch half"), say: "Half way" }, busy), { agent: "worker" });
  const failing = start("two", net.model.script({ fail: { status: 400, message: "bad request" } }));
  const [, waiting] = await lead.run(net.model.script(first, failing));
  expect(waiting.text).toMatch(/^two waits its turn/);
  await busy.reached;
  await net.actor("lead", "commanding");
  expect((await net.actor("two")).states).toEqual(["queued"]);

  process.kill((await net.actor("one", "running")).pid, "SIGKILL");
  expect(await lead.received("one died")).toMatch(/Uncommitted:\n\?\? half.*Its last output:\nHalf way/s);
  expect(await lead.received("two failed")).toContain("bad request");

  const rest = gate(say("Whole now"));
  await lead.run(net.model.script(call("subagent_resume", { name: "one", message: net.model.script(rest) })));
  expect(JSON.stringify((await rest.reached).messages)).toContain("Half way");
  rest.open();
  expect(await lead.received("one finished")).toContain("Whole now");
});

test("a signal lets children work on, and their result, here a cut-off one, waits for the launcher; quitting interrupts them", async () => {
  const net = await startNet(ungated);
  const lead = await net.pi({ name: "lead" });
  const [first, second] = [gate({ say: "Found it", cutOff: true }), gate()];
  await lead.run(net.model.script(start("one", net.model.script(first)), start("two", net.model.script(second))));
  const file = await lead.sessionFile();
  await Promise.all([first.reached, second.reached]);

  await lead.kill("SIGTERM");
  await net.actor("lead", "died");
  first.open();
  await net.actor("one", "failed");
  const resumed = await net.pi({ args: ["--session", file] });
  await resumed.received("Found it\n[cut off at the model's output limit]");
  await net.actor("lead", "commanding");

  await resumed.quit();
  await net.actor("two", "interrupted");
  expect(JSON.stringify(readSession(file)).match(/one failed/g)).toHaveLength(1);
});
