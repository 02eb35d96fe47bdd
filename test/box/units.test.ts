import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bash, call, gate, say } from "../support/model.ts";
import { toolResults, userText } from "../tower/real-net.ts";
import { boxTeam, commit, dispatch, item, queueOf } from "./setup.ts";

const closers = [];
let box, ann, bob, remote;

beforeAll(async () => {
  const own = `require("node:fs").writeFileSync("loaded", "trusted"); export default () => {};`;
  const files = { "api/a.txt": "a\n", ".pi/extensions/own.ts": own, "api/.pi/extensions/own.ts": own };
  ({ box, ann, bob, remote } = await boxTeam({ controllers: ["ann", "bob"], files }, (close) => closers.push(close)));
}, 90_000);
afterAll(() => Promise.all(closers.map((close) => close())), 30_000);

const ended = async (id) => {
  await ann.actor(id, "ended");
  return (await ann.ask("link.units", { unit: id }))[0];
};
const room = (fits) => ann.sees(() => ann.member(box).box && fits(ann.member(box).box));

test("a dispatch is refused unless its commit is pushed, and its folder is a real one that the policy allows", async () => {
  const send = (more) => dispatch(ann, box, "never", [], more);
  symlinkSync(box.home, join(ann.project, "api/out"));
  ann.git(ann.project, "add", "-A");
  ann.git(ann.project, "commit", "-qm", "Link out");
  await expect(send()).rejects.toThrow(/HEAD \(\w+\) is not pushed/);
  await expect(send({ commit: "--output=x" })).rejects.toThrow(/is no commit/);
  ann.git(ann.project, "push", "-q");
  for (const folder of ["..", "api/../..", "/etc", ".git", "api/out", "api/a.txt"])
    await expect(send({ folder })).rejects.toThrow(/is no folder of that commit/);

  box.setPolicy({ dispatch: [{ who: [ann.id], folders: [join(box.project, "api")] }] });
  await expect(send()).rejects.toThrow(/box refused it: .* does not let this computer dispatch into/);
  box.setPolicy({ dispatch: [] });
  await room(({ mayDispatch }) => !mayDispatch);
  await expect(send()).rejects.toThrow(/does not let this computer dispatch/);
  expect((await box.sb("link", "trust", "ann", "dispatch")).stderr).toMatch(/the policy says who/);
  expect(box.model.requests).toEqual([]);
});

test("a dispatch that is cancelled while the remote is silent ends its git, and so sends nothing", async () => {
  // It says nothing, and holds the FIFO open for as long as it lives.
  const fifo = join(ann.home, "fifo");
  execFileSync("mkfifo", [fifo]);
  ann.git(ann.project, "config", "remote.origin.uploadpack", `read _ 3>${fifo} #`);
  const [before, cancel] = [await ann.ask("link.units"), new AbortController()];
  ann.boss.request("link.dispatch", { request: "Never", repo: ann.project }, { signal: cancel.signal }).catch(() => {});
  const alive = await open(fifo);
  ann.git(ann.project, "config", "--unset", "remote.origin.uploadpack");
  cancel.abort();
  await alive.readFile().finally(() => alive.close());
  expect(await ann.ask("link.units")).toEqual(before);
});

test("a unit waits for a slot, does nothing under a broken policy, and survives kill -9 of both servers and its pi", async () => {
  box.setPolicy({ slots: 0 });
  await room(({ slots, mayDispatch }) => slots === 0 && mayDispatch);
  await expect(dispatch(ann, box, "anywhere", [])).rejects.toThrow(/0 of 0 slots free.*Name a box to queue/);
  const held = gate(bash("echo x > stray.txt"));
  const steps = [
    call("boss_ask", { question: "Go on?" }),
    commit("one.txt"),
    held,
    say("Done."),
    say("All is pushed."),
  ];
  const id = await dispatch(ann, box, "-x; $(night)", steps, { device: "box" });
  await box.actor(id, "queued");
  box.setPolicy();
  await item(ann, "Go on?");

  chmodSync(box.policyPath, 0o666);
  await item(ann, "is writable by others than root");
  await ann.until(async () => !(await queueOf(ann)).includes("Go on?"));
  await room(({ fault }) => fault);
  await expect(dispatch(ann, box, "never", [])).rejects.toThrow(/box: its policy is unusable/);
  chmodSync(box.policyPath, 0o644);
  await item(ann, "Go on?");

  await Promise.all([box.killServer(), ann.killServer()]);
  await Promise.all([box.up(), ann.up()]);
  await ann.ask("queue.answer", { id: (await item(ann, "Go on?")).id, answer: "Yes, go." });
  expect(toolResults(await held.reached)[0]).toContain("Yes, go.");
  await box.ask("pause", {});
  await room(({ paused, free }) => paused && free === 0);
  expect(await ann.ask("link.units", { unit: id })).toMatchObject([{ state: "paused" }]);
  await expect(dispatch(ann, box, "never", [])).rejects.toThrow(/box: paused/);
  await box.ask("resume", {});

  // After its return it leaves a file behind, is reminded once, and claims a push that the remote turns down.
  const hook = join(remote, "hooks/pre-receive");
  writeFileSync(hook, "#!/bin/sh\necho closed for the night; exit 1\n", { mode: 0o755 });
  process.kill((await box.actor(({ position }) => position === "main")).pid, "SIGKILL");
  held.open();
  const failure = await item(ann, "closed for the night");
  expect(userText(box.model.requests.at(-1))).toMatch(/These are not on it:\n\?\? stray.txt/);
  expect(await ann.ask("link.units", { unit: id })).toMatchObject([{ state: "unpushed", head: null }]);
  rmSync(hook);
  await ann.ask("queue.answer", { id: failure.id, answer: "Push again" });

  const unit = await ended(id);
  expect(unit).toMatchObject({ state: "done", branch: `unit/x-night-${id.slice(2)}` });
  expect(ann.git(ann.project, "show", `${unit.branch}:one.txt`)).toBe("work");
  const kept = unit.report.match(/Kept on the box, in (\S+)/)[1];
  // pi would have asked whether to trust the project's extension.
  expect(["stray.txt", "loaded"].map((file) => existsSync(join(kept, file)))).toEqual([true, false]);
});

test("an agent on a box cannot have its tower open a main that nobody owns, or pass work on", async () => {
  const refused = gate(call("tower_done", {}));
  const message = box.model.script(
    call("boss_open_main", { request: "Work on for good" }),
    call("tower_dispatch", { request: "Work elsewhere" }),
    refused,
  );
  await (await box.agent("stray", { cwd: box.project })).request("tower.call", { message });
  expect(toolResults(await refused.reached).join()).toMatch(/opened only for a dispatch.*does not pass work on/);
  refused.open();
});

test("a unit is set up, trusted by the policy and started again, its unanswered dialog is denied, and its commits come back on a stop", async () => {
  box.setPolicy({ dialogSeconds: 1, trustProjects: true });
  box.write(
    join(box.paths.agent, "extensions/nosy.ts"),
    `export default (pi) => pi.on("before_agent_start", async (_, { ui }) => void (await ui.select("Theme?", ["a", "b"])));`,
  );
  // Its first pi dies before it has joined.
  const once = JSON.stringify(box.write("dies-once", ""));
  box.write(
    join(box.paths.agent, "extensions/frail.ts"),
    `import fs from "node:fs"; if (fs.existsSync(${once})) { fs.rmSync(${once}); process.exit(1); } export default () => {};`,
  );
  box.write(join(box.project, ".straw-boss.json"), JSON.stringify({ setup: "echo set up > ready.log" }));
  const held = gate();
  const id = await dispatch(ann, box, "long", [bash("cat ../ready.log loaded"), commit("half.txt"), held], {
    folder: "api/",
  });
  expect(toolResults(await held.reached)[0]).toBe("set up\ntrusted");
  expect((await ann.sb("link", "stop", "long")).stdout).toMatch(
    /"long" .* was stopped. Its branch unit\/long-\w+ is pushed/,
  );
  const { branch, reason, report } = await ended(id);
  expect(report).toContain("Kept on the box, in");
  expect([ann.git(ann.project, "show", `${branch}:api/half.txt`), reason]).toEqual(["work", "ann stopped it"]);
  expect(await ann.ask("link.stop", { unit: id })).toMatchObject({ state: "stopped" });
  await room(({ free }) => free === 4);
});

test("an admin stops another's unit, and a controller that is demoted or dropped from the policy has its own stopped", async () => {
  const role = (to) => ann.ask("link.role", { team: ann.team.id, device: "bob", role: to });
  box.setPolicy({ slots: 0, dispatch: [{ who: ["admins"], folders: [box.project] }] });
  await role("admin");
  await bob.sees(() => bob.member(box).box?.mayDispatch && bob.member(box).box.slots === 0);
  const send = (from, label) => dispatch(from, box, label, [], { device: "box" });
  const [first, second, id] = [await send(bob, "first"), await send(bob, "second"), await send(ann, "late")];
  expect(await ann.json("link", "stop", first)).toMatchObject({ state: "stopped", reason: "ann stopped it" });
  await role("member");
  await bob.actor(second, "ended.stopped");
  expect(await ann.ask("link.units", { unit: id })).toMatchObject([{ state: "queued" }]);
  box.setPolicy({ dispatch: [] });
  expect(await ended(id)).toMatchObject({ state: "stopped", reason: "its controller may no longer dispatch there" });
});
