import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Site } from "../../actors/train/ports.ts";
import { git } from "../git/git.ts";

/** Where the base is checked out, if anywhere, or why it cannot be moved now. */
export type BasePlace = { checkout: string | null } | { obstacle: string; isLock?: boolean };

/** Files in a worktree's git folder that name the branch to which it will return. */
const detachedWork = {
  "rebase-merge/head-name": "rebasing",
  "rebase-apply/head-name": "rebasing",
  BISECT_START: "bisecting",
};
const attachedWork = {
  MERGE_HEAD: "merging",
  CHERRY_PICK_HEAD: "cherry-picking",
  REVERT_HEAD: "reverting",
  "rebase-apply": "applying patches",
};

const textOf = (path: string): Promise<string> =>
  readFile(path, "utf8").then(
    (text) => text.trim(),
    () => "",
  );

/** Git is asked only about an unusual layout. */
export async function commonFolderOf(repository: string): Promise<string> {
  const usual = join(repository, ".git");
  if (existsSync(join(usual, "objects"))) return usual;
  return git(repository, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);
}

/** Each worktree's git folder, by the worktree's path. */
async function gitFolders(repository: string, common: string): Promise<Map<string, string>> {
  const folders = new Map([[repository, common]]);
  for (const name of await readdir(join(common, "worktrees")).catch(() => [])) {
    const folder = join(common, "worktrees", name);
    folders.set(dirname(resolve(folder, await textOf(join(folder, "gitdir")))), folder);
  }
  return folders;
}

async function detachedFrom(folders: ReadonlyMap<string, string>): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const [worktree, folder] of folders) {
    for (const [file, doing] of Object.entries(detachedWork)) {
      if (!existsSync(join(folder, file))) continue;
      const branch = (await textOf(join(folder, file))).replace(/^refs\/heads\//, "");
      found.set(branch, `${worktree} is ${doing} ${branch}`);
    }
  }
  return found;
}

/** Who is rebasing or bisecting, by branch. Git lists such a branch as checked out nowhere. */
export const detachedBranches = async (repository: string): Promise<Map<string, string>> =>
  detachedFrom(await gitFolders(repository, await commonFolderOf(repository)));

export async function placeOfBase({ repository, rules: { base }, env }: Site): Promise<BasePlace> {
  const ref = `refs/heads/${base}`;
  const [common, list] = await Promise.all([
    commonFolderOf(repository),
    git(repository, ["worktree", "list", "--porcelain", "-z"], { env }),
  ]);
  const folders = await gitFolders(repository, common);
  const detached = (await detachedFrom(folders)).get(base);
  if (detached) return { obstacle: `${detached}. Finish or abort that.` };
  // The first is the main worktree, whose path git gives as its git folder where the two lie apart.
  const [checkout = null, second] = list.split("\0\0").flatMap((entry, index) => {
    const fields = entry.split("\0");
    if (!fields.includes(`branch ${ref}`)) return [];
    return index === 0 ? repository : (fields[0] ?? "").slice("worktree ".length);
  });
  if (second) return { obstacle: `${base} is checked out in both ${checkout} and ${second}. Switch one away.` };
  if (checkout && !existsSync(checkout)) {
    return {
      obstacle: `${base} is checked out in ${checkout}, which is missing. If it is gone, run git worktree prune.`,
    };
  }
  const folder = checkout && folders.get(checkout);
  const doing = folder && Object.entries(attachedWork).find(([file]) => existsSync(join(folder, file)))?.[1];
  if (doing) return { obstacle: `${checkout} is ${doing} on ${base}. Finish or abort that.` };
  // git moves the files before it finds that it cannot lock the ref.
  const own = folder ? ["index", "HEAD", "ORIG_HEAD"].map((name) => join(folder, name)) : [];
  const lock = [join(common, ref), join(common, "reftable", "tables.list"), ...own]
    .map((path) => `${path}.lock`)
    .find(existsSync);
  return lock
    ? { obstacle: `the lock ${lock} is in the way. If no git is running, remove it.`, isLock: true }
    : { checkout };
}

/** Whether a checkout is on the base, at this commit. */
export async function standsAt({ rules, env }: Site, checkout: string, commit: string): Promise<boolean> {
  const head = await git(checkout, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"], { env });
  return head === `${commit}\nrefs/heads/${rules.base}`;
}
