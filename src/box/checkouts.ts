import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Checkouts } from "../../actors/box/ports.ts";
import type { Environment } from "../../actors/presence/ports.ts";
import { branchOf, type Order } from "../../machines/box/views.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import { commitOf, git } from "../git/git.ts";
import { locateRepository } from "../git/locate-repository.ts";
import type { GitWorktrees } from "../subagent/worktrees.ts";
import { Remote } from "./remote.ts";

interface Parts {
  worktrees: GitWorktrees;
  environment(): Environment;
  remove: Checkouts["remove"];
}

/** The policy was asked about the path as written, so a link on the way could lead anywhere. */
async function isRealFolder(path: string): Promise<boolean> {
  return (await realpath(path).catch(() => null)) === path && (await stat(path)).isDirectory();
}

async function whyMissing(repository: string, commit: string): Promise<string> {
  const isShallow = (await git(repository, ["rev-parse", "--is-shallow-repository"])) === "true";
  return isShallow
    ? `the box's clone is shallow, and does not reach back to ${commit}. Run git fetch --unshallow in ${repository}`
    : `no branch of the box's remote holds ${commit}`;
}

export function gitCheckouts({ worktrees, environment, remove }: Parts): Checkouts {
  async function commitsBeyond({ repository, branch }: Worktree, tip: string | null): Promise<number> {
    return tip ? Number(await git(repository, ["rev-list", "--count", `refs/heads/${branch}..${tip}`])) : 0;
  }

  return {
    plan: (project: string, order: Order) => ({
      repository: join(project, order.repository),
      path: join(worktrees.folder, "units", order.id),
      branch: branchOf(order),
      base: order.base,
    }),
    placeOf: ({ repository }, folder) => join(repository, folder),
    startFolder: ({ path }, folder) => join(path, folder),
    remove,
    exists: ({ path }) => existsSync(path),

    async prepare(worktree, folder) {
      const { repository, path, base } = worktree;
      if (!(await isRealFolder(repository)) || (await locateRepository(repository))?.main !== repository)
        throw new Error(`${repository} is no repository's own folder on the box`);
      const remote = await Remote.of(repository, environment());
      if (!(await remote.has(base))) throw new Error(await whyMissing(repository, base.slice(0, 10)));
      await worktrees.ensure(worktree, environment());
      if (!(await isRealFolder(join(await realpath(path), folder))))
        throw new Error(`${JSON.stringify(folder)} is no folder of that commit, or is reached through a link`);
    },

    async leftovers(worktree, others) {
      const [{ uncommitted }, aside] = await Promise.all([
        worktrees.inspect(worktree),
        commitOf(worktree.path, "HEAD").then((head) => commitsBeyond(worktree, head)),
      ]);
      const lines = [...uncommitted, ...(aside > 0 ? ["the commits of the worktree's HEAD"] : [])];
      for (const other of others) {
        const tip = await commitOf(other.repository, `refs/heads/${other.branch}`);
        const isApart = other.repository === worktree.repository && (await commitsBeyond(worktree, tip)) > 0;
        if (isApart) lines.push(`the branch ${other.branch}`);
      }
      return lines;
    },

    async push({ repository, branch, base }) {
      const head = await commitOf(repository, `refs/heads/${branch}`);
      if (!head) throw new Error(`${branch} is gone`);
      if (head === base) return null;
      await (await Remote.of(repository, environment())).push(branch, head);
      return head;
    },
  };
}
