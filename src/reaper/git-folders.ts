import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Evidence } from "../../machines/reaper/evidence.ts";
import { git } from "../git/git.ts";

const operationFiles = [
  "rebase-merge",
  "rebase-apply",
  "sequencer",
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "BISECT_LOG",
];

export const lines = (output: string): string[] => output.split("\n").filter(Boolean);

export async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? readdir(folder) : [];
}

/** Needs no checkout, which may be gone. */
async function ask(gitFolder: string, args: readonly string[], input = ""): Promise<string[]> {
  return lines(await git(gitFolder, ["--git-dir=.", "--work-tree=.", ...args], { input }));
}

/** Also those of submodules that are no longer checked out. A submodule's name may hold slashes. */
async function gitFoldersUnder(folder: string): Promise<string[]> {
  const names = await namesIn(folder);
  if (names.includes("HEAD") && names.includes("objects"))
    return [folder, ...(await gitFoldersUnder(join(folder, "modules")))];
  return (await Promise.all(names.map((name) => gitFoldersUnder(join(folder, name))))).flat();
}

/** HEAD's reflog and a few refs are the worktree's own. A branch's reflog stays, and with it what was amended there. */
async function commitsOnlyIn(gitFolder: string): Promise<string[]> {
  const [visited, own, logged] = await Promise.all([
    ask(gitFolder, ["rev-list", "--walk-reflogs", "HEAD", "--"]),
    ask(gitFolder, ["for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten"]),
    ask(gitFolder, ["rev-list", "--walk-reflogs", "--branches", "--"]),
  ]);
  const input = [...visited, ...own, ...logged.map((commit) => `^${commit}`), ""].join("\n");
  const kept = ["--not", "--branches", "--tags", "--remotes", "--glob=refs/stas[h]", "--"];
  return ask(gitFolder, ["rev-list", "--abbrev-commit", "--stdin", "HEAD", ...kept], input);
}

/** A clone inside a worktree goes with it, and so does all that it has not pushed. */
export async function readClone(gitFolder: string, evidence: Evidence, { isInCache = false } = {}): Promise<void> {
  const name = basename(gitFolder.replace(/.\.git$/, ""));
  const unpushed = (tips: string[], ...known: string[]): Promise<string[]> =>
    ask(gitFolder, ["rev-list", "-1", ...tips, "--not", "--remotes", ...known]);
  const all = ["--all", "--reflog"];
  // Tools fetch releases, whose tags are often on no branch of the remote.
  const own = isInCache
    ? [...(await unpushed(all, "--tags")), ...(await unpushed(["--branches"]))]
    : await unpushed(all);
  if (own.length > 0) evidence.submodules.push(name);
  if ((await namesIn(join(gitFolder, "worktrees"))).length > 0) evidence.lenders.push(name);
  for (const file of await readdir(gitFolder))
    if (operationFiles.includes(file)) evidence.operations.push(`${file} in ${name}`);
}

/** Adds what git holds for one worktree alone. Returns whether that includes submodules. */
export async function readGitFolder(
  gitFolder: string,
  checkedOut: readonly string[],
  evidence: Evidence,
): Promise<boolean> {
  const names = await readdir(gitFolder);
  evidence.operations = names.filter((name) => operationFiles.includes(name));
  evidence.locks = names.flatMap((name) =>
    name === "locked" ? "git worktree lock" : name.endsWith(".lock") ? name : [],
  );
  evidence.commits = await commitsOnlyIn(gitFolder);
  const submodules = new Set([...checkedOut, ...(await gitFoldersUnder(join(gitFolder, "modules")))]);
  for (const folder of submodules) await readClone(folder, evidence);
  return submodules.size > 0 || names.includes("modules");
}
