import { realpath } from "node:fs/promises";
import { Refusal } from "../../machines/refusal.ts";
import { type GitOptions, git } from "./git.ts";

/** With `extensions.worktreeConfig`, a shared `core.worktree` turns a worktree's clean or reset on the user's files. */
export async function requireOwnFiles(worktree: string, options?: GitOptions): Promise<void> {
  const top = await git(worktree, ["rev-parse", "--show-toplevel"], options);
  if ((await realpath(top)) === (await realpath(worktree))) return;
  const remedy = "The boss can move core.worktree from the repository's config to its config.worktree.";
  throw new Refusal("shared-worktree", `git in a new worktree would work on the files in ${top}. ${remedy}`);
}
