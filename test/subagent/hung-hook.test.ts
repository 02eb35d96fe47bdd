import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GitWorktrees } from "../../src/subagent/worktrees.ts";
import { TestNet } from "../support/test-net.ts";

test("a checkout whose hook hangs is given up, and holds up no other; so is a last look that hangs", async () => {
  const net = new TestNet({ up: false });
  onTestFinished(() => net.close());
  await net.start();
  const repository = net.repo();
  const hangs = 'while [ "$(git branch --show-current)" = hung ] && kill -0 $PPID; do sleep 0.2; done';
  net.write(join(repository, ".git/hooks/post-checkout"), `#!/bin/sh\n${hangs}\n`, { mode: 0o755 });
  const worktrees = new GitWorktrees(join(net.home, "trees"));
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
