import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { claimsFeatures } from "../../extension/claims/features.ts";
import { call } from "../support/model.ts";
import { startNet } from "../support/net.ts";

test("a pi that writes into another agent's uncommitted edits or claim is noticed, and both are told once", async () => {
  const net = await startNet();
  const repo = net.repo("app", { "a.ts": "a", "b.ts": "b", "c.ts": "c", "d.ts": "d" });
  const worktree = join(net.home, "wt");
  net.git(repo, "worktree", "add", "-q", worktree);
  const [ann, gone] = [await net.agent("ann", { cwd: repo }), await net.agent("gone", { cwd: repo })];
  async function edit(agent, path) {
    await agent.request("file.writing", { path });
    net.write(path, "edited");
  }
  await edit(ann, join(repo, "b.ts"));
  net.git(repo, "commit", "-qam", "B");
  await edit(ann, join(repo, "a.ts"));
  await edit(ann, join(worktree, "c.ts"));
  await edit(gone, join(repo, "d.ts"));
  await net.boss.request("session.leave", { who: gone.id });
  await ann.request("claims.change", { claim: ["docs"] });
  await edit(await net.agent("cy", { cwd: repo }), join(repo, "b.ts"));
  const bob = await net.pi({ cwd: repo, name: "bob" });

  const write = (path) => call("write", { path, content: "bob" });
  const files = ["c.ts", "d.ts", "a.ts", "a.ts", "docs/x.md", "docs/y.md"];
  const results = await bob.run(net.model.script(...files.map(write), call("boss_claim", { claim: ["docs/x.md"] })));
  await edit(ann, join(repo, "a.ts"));

  await bob.received("bob is writing a.ts, where ann has uncommitted edits");
  await bob.received("bob is writing docs/x.md, where ann holds a claim");
  await net.boss.request("send", { to: "ann", message: "last" });
  await ann.received("last");
  expect(ann.messages.flatMap(({ content }) => content.match(/writing \S+/) ?? []).sort()).toEqual([
    "writing a.ts,",
    "writing docs/x.md,",
  ]);
  expect(readFileSync(join(repo, "docs/y.md"), "utf8")).toBe("bob");
  expect(results.at(-1).text).toContain("docs/x.md is taken by ann");
});

test("a write waits for the server for a second, and those after it are announced without a wait until that answers", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [answers, passed] = [[], []];
  const handlers = {};
  const client = { request: () => new Promise((resolve) => answers.push(resolve)) };
  const pi = { on: (name, handler) => Object.assign(handlers, { [name]: handler }) };
  claimsFeatures[0]({ pi, untilEnd() {}, line: { connected: true, client }, profile: { position: "member" } });
  async function write(path, ms) {
    void handlers.tool_call({ toolName: "write", input: { path } }).then(() => passed.push(path));
    await vi.advanceTimersByTimeAsync(ms);
    return passed.includes(path);
  }
  expect([await write("a", 1000), await write("b", 0), answers.length]).toEqual([true, true, 2]);
  for (const answer of answers) answer(null);
  await vi.advanceTimersByTimeAsync(0);
  expect(await write("c", 999)).toBe(false);
});
