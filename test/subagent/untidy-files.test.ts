import { execFileSync } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { reconnectSubmodules } from "../../src/relocation/submodules.ts";
import { readRoles } from "../../src/subagent/roles.ts";
import { GitWorktrees } from "../../src/subagent/worktrees.ts";
import { TestNet } from "../support/test-net.ts";

async function withRepository() {
  const net = new TestNet({ up: false });
  onTestFinished(() => net.close());
  await net.start();
  const repository = net.repo();
  const worktrees = new GitWorktrees(join(net.home, "trees"));
  const tree = { repository, path: join(worktrees.folder, "w"), branch: "w", base: "main" };
  const sh = (script, cwd) => execFileSync("sh", ["-ec", script], { cwd, env: net.env, stdio: "pipe" });
  return { net, worktrees, tree, sh, ensure: (standing) => worktrees.ensure(tree, net.env, standing) };
}

test("a worktree comes back with its deleted branch and its agent's folder, and never at the cost of a commit", async () => {
  const { net, tree, sh, ensure } = await withRepository();
  await ensure();
  sh("git commit -qm Work --allow-empty", tree.path);
  const head = net.git(tree.path, "rev-parse", "HEAD");
  sh(`git worktree remove ${tree.path}; git branch -D w`, tree.repository);
  await ensure({ head, cwd: join(tree.path, "renamed") });
  expect(net.git(join(tree.path, "renamed"), "rev-parse", "HEAD")).toBe(head);

  sh('git checkout -q --detach; git commit -qm Aside --allow-empty; rm -r "$PWD"', tree.path);
  await expect(ensure()).rejects.toThrow(/git still has work for it .*commits held only there/);
  expect(net.git(tree.repository, "log", "--all", "--format=%s")).toContain("Aside");
});

test("a worktree whose repository was moved or cloned anew says so, and works again after the remedy", async () => {
  const { net, tree, sh, ensure } = await withRepository();
  await ensure();
  const moved = `${tree.repository}-moved`;
  renameSync(tree.repository, moved);
  await expect(ensure()).rejects.toThrow(/was moved.*files are still in .*git worktree repair$/);
  net.git(net.home, "clone", "-q", moved, tree.repository);
  await expect(ensure()).rejects.toThrow(/cloned anew.*copy what is wanted/);
  rmSync(tree.repository, { recursive: true });
  sh("git worktree repair", moved);
  await ensure();
});

test("a checkout whose hook hangs is given up, and holds up no other; so is a last look that hangs", async () => {
  const { net, worktrees, tree } = await withRepository();
  const { repository } = tree;
  const hangs = 'while [ "$(git branch --show-current)" = hung ] && kill -0 $PPID; do sleep 0.2; done';
  net.write(join(repository, ".git/hooks/post-checkout"), `#!/bin/sh\n${hangs}\n`, { mode: 0o755 });
  const ensure = (branch) =>
    worktrees.ensure({ repository, path: join(worktrees.folder, branch), branch, base: "main" }, net.env);

  worktrees.patienceMs = 500;
  await expect(ensure("hung")).rejects.toThrow("git worktree took too long");
  worktrees.patienceMs = 60_000;
  await ensure("next");
  expect(net.git(join(worktrees.folder, "next"), "branch", "--show-current")).toBe("next");

  const monitor = net.write("monitor", "#!/bin/sh\nwhile kill -0 $PPID; do sleep 0.2; done\n", { mode: 0o755 });
  net.git(repository, "config", "core.fsmonitor", `exec ${monitor}`);
  worktrees.patienceMs = 200;
  const next = { path: join(worktrees.folder, "next"), branch: "next", base: "main" };
  await expect(worktrees.inspect(next)).rejects.toThrow("git status took too long");
});

test("no agent starts where its git would work on the user's files", async () => {
  const { tree, sh, ensure } = await withRepository();
  sh('git config core.worktree "$PWD"; git config extensions.worktreeConfig true', tree.repository);
  for (const _ of ["at first", "when resumed"])
    await expect(ensure()).rejects.toThrow(`would work on the files in ${tree.repository}.`);
});

test("a removal's evidence is gathered only when no making is ahead of it", async () => {
  const { worktrees, tree, ensure } = await withRepository();
  const inLine = Promise.withResolvers();
  worktrees.furnish = (_tree, _env, make) => Promise.all([make(), inLine.resolve()]);
  const making = ensure();
  await inLine.promise;
  expect(await worktrees.forRemoval({ ...tree, path: "other" }, async () => existsSync(tree.path))).toBe(true);
  await making;
});

test("the submodules of a moved worktree work again", async () => {
  const { net, tree, sh, ensure } = await withRepository();
  await ensure();
  const add = `git -c protocol.file.allow=always submodule -q add ${tree.repository} lib`;
  sh(`${add}; cd lib; ${add}; touch lib/new; mkdir ~/deep; mv ~/trees ~/deep`, tree.path);
  const moved = join(net.home, "deep/trees/w");
  net.git(tree.repository, "worktree", "repair", moved);
  for (const _ of ["once", "again"]) await reconnectSubmodules(moved);
  expect(net.git(join(moved, "lib/lib"), "status", "--short")).toBe("?? new");
});

test("a role keeps its description and tools, whatever colours they hold", async () => {
  const net = new TestNet({ up: false });
  onTestFinished(() => rmSync(net.home, { recursive: true }));
  net.write("roles/a.md", "---\ndescription: #ff0000 and #fff \ntools: []\n---\n");
  net.write("roles/b.md", "---\n\x1b[32mdescription\x1b[0m: Reads # only\n\x1b[32mtools\x1b[0m: read\n---\n");
  expect(Object.fromEntries(await readRoles([join(net.home, "roles")]))).toMatchObject({
    a: { description: "#ff0000 and #fff", tools: [] },
    b: { description: "Reads", tools: ["read"] },
  });
});
