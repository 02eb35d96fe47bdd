import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { statePaths } from "../../src/protocol/paths.ts";
import { dispatch, withPi, withRealPi } from "../fleet/support.ts";
import { bash, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";

const config = { planFirst: false };

/** Points the test's own `sb` at another agent folder. */
function useFolder(net, name) {
  net.env.PI_CODING_AGENT_DIR = join(net.home, name);
  net.paths = statePaths(net.env);
}

async function stop(net, lead) {
  await lead.request("session.quit", {});
  await net.json("stop");
}

async function resume(net, lead, name, message) {
  const { id, seq } = await lead.request("subagent.resume", { name, message });
  await net.actor((actor) => actor.id === id && actor.seq > seq, "ended");
  return (await net.boss.request("actor.show", { who: id })).context;
}

test("after its state folder has moved, a subagent resumes with its conversation and work, and is costed and reaped as before", async () => {
  const net = await startNet({ config });
  const cwd = net.repo("app", { ".gitignore": "made\n", ".straw-boss.json": '{ "setup": "touch made" }' });
  const env = withRealPi(net);
  const first = await net.agent("lead", { cwd, env });
  const { worktree } = await dispatch(first, "w", net.model.script(bash("echo half > half"), say("Half way")));
  await first.received("w finished");
  const calls = async () => (await net.boss.request("cost", { since: "all" })).total.calls;
  expect(await calls()).toBe(2);
  await stop(net, first);

  const before = net.paths.agent;
  useFolder(net, "another place");
  renameSync(before, net.paths.agent);
  await net.up();
  const path = worktree.path.replace(before, net.paths.agent);
  expect(net.git(cwd, "worktree", "list", "--porcelain")).toContain(`worktree ${path}\n`);

  const lead = await net.agent("lead", { cwd, env, sessionId: first.sessionId });
  const rest = net.model.script(bash("git add half && git commit -qm Whole"), say("Whole"));
  expect(await resume(net, lead, "w", rest)).toMatchObject({ outcome: "done", worktree: { path } });
  expect(JSON.stringify(net.model.requests.at(-1).messages)).toContain("Half way");
  expect(net.git(cwd, "show", "sb/w:half")).toBe("half");
  expect(await calls()).toBe(4);
  expect(await net.boss.request("reap", {})).toMatchObject([{ path, verdict: "removed" }]);
  expect(existsSync(before)).toBe(false);
});

test("a backup in another folder uses the original's worktree while that stands, and makes its own once it is gone", async () => {
  const net = await startNet({ config });
  const cwd = net.repo();
  const env = withPi(net, "echo ran >> runs");
  const first = await net.agent("lead", { cwd, env });
  const { worktree } = await dispatch(first, "w", "Work");
  await net.actor("w", "ended");
  await stop(net, first);
  const before = net.paths.agent;
  await net.json("backup", "backup");
  useFolder(net, "restored");
  await net.json("stop");
  await net.json("backup", "restore", "backup");

  async function runsIn(path) {
    await net.up();
    const lead = await net.agent("lead", { cwd, env, sessionId: first.sessionId });
    const context = await resume(net, lead, "w");
    expect(context.worktree.path).toBe(path);
    expect(context.transcript).toContain(net.paths.state);
    await stop(net, lead);
    return readFileSync(join(path, "runs"), "utf8");
  }
  expect(await runsIn(worktree.path)).toBe("ran\nran\n");
  rmSync(before, { recursive: true });
  expect(await runsIn(worktree.path.replace(before, net.paths.agent))).toBe("ran\n");
  expect(existsSync(before)).toBe(false);
});
