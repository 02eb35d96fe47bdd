import type { Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Site } from "../../actors/train/ports.ts";
import { git } from "../git/git.ts";

/** A path's mode and object, as git prints them. */
export interface Entry {
  mode: string;
  id: string;
}

/** Null where a commit lacks the path. */
export interface FileChange {
  path: string;
  before: Entry | null;
  after: Entry | null;
}

const looksAtOnce = 256;

export const isSubmodule = (entry: Entry | null): boolean => entry?.mode === "160000";

const entryOf = (mode = "", id = ""): Entry | null => (Number(mode) === 0 ? null : { mode, id });

export async function changesBetween({ env }: Site, checkout: string, from: string, to: string): Promise<FileChange[]> {
  const diff = await git(checkout, ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to], {
    env,
  });
  return [...diff.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, was, is, oldId, newId, path = ""]) => ({
      path,
      before: entryOf(was, oldId),
      after: entryOf(is, newId),
    }),
  );
}

/** What stands at each of a checkout's paths. As for git, nothing does behind a link: that is another path's file. */
export async function foundAt(checkout: string, paths: readonly string[]): Promise<(Stats | null)[]> {
  const folders = new Map<string, Promise<Stats | null>>();
  async function look(path: string): Promise<Stats | null> {
    const folder = posix.dirname(path);
    if (folder !== "." && !folders.has(folder)) folders.set(folder, look(folder));
    if (folder !== "." && !(await folders.get(folder))?.isDirectory()) return null;
    return lstat(join(checkout, path)).catch(() => null);
  }
  const found: (Stats | null)[] = [];
  for (let start = 0; start < paths.length; start += looksAtOnce)
    found.push(...(await Promise.all(paths.slice(start, start + looksAtOnce).map(look))));
  return found;
}

/** The first file under a folder that is not among `known`. */
async function strangerIn(checkout: string, folder: string, known: ReadonlySet<string>): Promise<string | undefined> {
  for (const entry of await readdir(join(checkout, folder), { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    const found = entry.isDirectory() ? await strangerIn(checkout, path, known) : !known.has(path) && path;
    if (found) return found;
  }
  return undefined;
}

/**
 * Where a merge puts something in a folder's place, git deletes some of what the folder holds without a word: newly
 * staged files, a submodule's files, a repository, and whatever lies outside a sparse index.
 */
export async function folderInTheWay(
  { env }: Site,
  checkout: string,
  changes: readonly FileChange[],
): Promise<string | null> {
  const arriving = changes.filter(
    ({ before, after }) => after && (!before || isSubmodule(before) !== isSubmodule(after)),
  );
  const found = await foundAt(
    checkout,
    arriving.map(({ path }) => path),
  );
  const leaving = changes.filter(({ before }) => before);
  const known = new Set(leaving.map(({ path }) => path));
  for (const { path, after } of arriving.filter((_, index) => found[index]?.isDirectory())) {
    const staged = await git(checkout, ["--literal-pathspecs", "ls-files", "-z", "--", path], { env });
    const stranger =
      staged.split("\0").find((file) => file && !known.has(file)) ??
      // A submodule takes over the untracked files in its folder.
      (isSubmodule(after) ? undefined : await strangerIn(checkout, path, known));
    if (!stranger) continue;
    const submodule = leaving.find((old) => isSubmodule(old.before) && stranger.startsWith(`${old.path}/`))?.path;
    const remedy = "Move what it holds away, or run git submodule deinit on it.";
    return submodule
      ? `the submodule ${submodule} in ${checkout} is to be replaced, and git would delete its folder. ${remedy}`
      : `the folder ${path} in ${checkout} is to be replaced, and git would delete ${stranger}. Move that away.`;
  }
  return null;
}
