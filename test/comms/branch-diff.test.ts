import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { branchDiff, filePatch } from "../../src/comms/branch-diff.ts";
import { TestNet } from "../support/test-net.ts";

test("a branch's diff has its own renames, binaries and loose files, and none of the commits that it was rebased on", async () => {
  const net = new TestNet({ up: false });
  onTestFinished(() => net.close());
  await net.start();
  const repository = net.repo("app", { "old.txt": "one\ntwo\nthree\nfour\n" });
  const path = join(net.home, "wt");
  const worktree = { repository, path, branch: "sb/a", base: net.git(repository, "rev-parse", "HEAD") };
  const commit = (cwd, subject, files) => {
    for (const [name, content] of Object.entries(files)) net.write(join(cwd, name), content);
    net.git(cwd, "add", "-A");
    net.git(cwd, "commit", "-qm", subject);
  };
  net.git(repository, "worktree", "add", "-qb", "sb/a", path);
  net.git(path, "mv", "old.txt", "né w.txt");
  commit(path, "Own work", { "né w.txt": "one\ntwo\nthree\nfour\nfive\n", "a.bin": "\0", "*": "x\n".repeat(100_000) });
  commit(repository, "Other work", { "other.txt": "x" });
  net.git(path, "rebase", "-q", "main");
  net.write(join(path, "loose"), "");

  const diff = await branchDiff(worktree);

  expect(diff).toMatchObject({ merged: false, commits: [{ subject: "Own work" }], uncommitted: ["?? loose"] });
  expect(diff.files).toEqual([
    { path: "*", from: null, added: 100_000, removed: 0 },
    { path: "a.bin", from: null, added: null, removed: null },
    { path: "né w.txt", from: "old.txt", added: 1, removed: 0 },
  ]);
  const patchOf = (...paths) => filePatch(repository, { ...diff, paths });
  expect(await patchOf("old.txt", "né w.txt")).toEqual({ patch: expect.stringMatching(/^@@.*\+five$/s), cut: false });
  expect(await patchOf("a.bin")).toEqual({ patch: "", cut: false });
  expect((await patchOf("*")).cut).toBe(true);

  net.git(repository, "merge", "-q", "sb/a");
  expect((await branchDiff(worktree)).merged).toBe(true);
  await expect(branchDiff({ ...worktree, branch: "gone" })).rejects.toThrow("there is no branch gone");
});
