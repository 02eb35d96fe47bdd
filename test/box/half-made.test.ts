import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GitWorktrees } from "../../src/subagent/worktrees.ts";
import { TestNet } from "../support/test-net.ts";

test("a checkout that a crash left half made is made again, and a whole one is left as it is", async () => {
  const net = new TestNet({ up: false });
  onTestFinished(() => net.close());
  await net.start();
  const repository = net.repo();
  const worktrees = new GitWorktrees(join(net.home, "trees"));
  const path = join(worktrees.folder, "u-1");
  const worktree = { repository, path, branch: "unit/cart", base: net.git(repository, "rev-parse", "HEAD") };
  mkdirSync(worktrees.folder);
  const reason = ["--reason", "Straw Boss is making u-1"];
  net.git(repository, "worktree", "add", "--no-checkout", "--lock", ...reason, "-b", worktree.branch, path);

  await worktrees.ensure(worktree, net.env);
  expect(net.git(path, "status", "--porcelain")).toBe("");
  expect(net.git(repository, "worktree", "list")).not.toMatch(/locked/);

  writeFileSync(join(path, "draft.txt"), "");
  net.git(repository, "worktree", "lock", ...reason, path);
  await worktrees.ensure(worktree, net.env);
  expect(existsSync(join(path, "draft.txt"))).toBe(true);
  expect(net.git(repository, "worktree", "list")).not.toMatch(/locked/);

  // A crash while it was being discarded.
  net.git(repository, "worktree", "lock", ...reason, path);
  rmSync(path, { recursive: true });
  await worktrees.ensure(worktree, net.env);
  expect(net.git(path, "status", "--porcelain")).toBe("");
});
