import { lstatSync, type Stats, unlinkSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Site } from "../../actors/train/ports.ts";
import { git, tryGit } from "../git/git.ts";
import { removeIfEmpty } from "../retention/old-files.ts";
import { type FileChange, foundAt, isSubmodule } from "./file-changes.ts";
import { commonFolderOf, standsAt } from "./obstacles.ts";

/** How a file stood. Null if there was none. */
type Stamp = { size: number; version: string } | null;

/** A fast-forward that has begun. Git writes the files one by one, and takes none back if it fails or is killed. */
export interface Move {
  checkout: string;
  from: string;
  to: string;
  files: (FileChange & { stamp: Stamp })[];
}

/** For an index of our own, in which git must trust nothing but the files. */
const distrust = ["ignoreStat", "fsmonitor", "splitIndex", "sparseCheckout"].flatMap((key) => [
  "-c",
  `core.${key}=false`,
]);

const noteOf = async ({ repository }: Site): Promise<string> =>
  join(await commonFolderOf(repository), "straw-boss-landing");

const stampOf = (file: Stats | null | undefined): Stamp =>
  file && !file.isDirectory() ? { size: file.size, version: `${file.ino} ${file.ctimeMs}` } : null;

async function stamped(checkout: string, changes: readonly FileChange[]): Promise<Move["files"]> {
  const found = await foundAt(
    checkout,
    changes.map(({ path }) => path),
  );
  return changes.map((change, index) => ({ ...change, stamp: stampOf(found[index]) }));
}

/** The note is on disk before git starts, so that it outlasts a power cut. */
export async function noteMove(site: Site, ends: Omit<Move, "files">, changes: readonly FileChange[]): Promise<Move> {
  const move = { ...ends, files: await stamped(ends.checkout, changes) };
  await writeFile(await noteOf(site), JSON.stringify(move), { flush: true });
  return move;
}

export const forgetMove = async (site: Site): Promise<void> => rm(await noteOf(site), { force: true });

/** The files that have changed since the move began, as they stand now. */
async function touchedBy({ checkout, files }: Move): Promise<Move["files"]> {
  const now = await stamped(checkout, files);
  return now.filter(({ stamp }, index) => stamp?.version !== files[index]?.stamp?.version);
}

/** Those that hold exactly the new content. Git compares, since filters and line endings stand in between. */
async function whollyWritten(site: Site, checkout: string, files: Move["files"]): Promise<Set<string>> {
  const candidates = files.filter(({ after, stamp }) => after && stamp && !isSubmodule(after));
  const index = `${await noteOf(site)}.index`;
  const env: Environment = { ...site.env, GIT_INDEX_FILE: index };
  const input = candidates.map(({ path, after }) => `${after?.mode} ${after?.id}\t${path}\0`).join("");
  const clear = (): Promise<unknown> => Promise.all([index, `${index}.lock`].map((path) => rm(path, { force: true })));
  await clear();
  try {
    await git(checkout, [...distrust, "update-index", "-z", "--index-info"], { env, input });
    await tryGit(checkout, [...distrust, "update-index", "-q", "--refresh"], { env });
    const others = new Set(
      (await git(checkout, [...distrust, "diff-files", "--name-only", "-z"], { env })).split("\0"),
    );
    return new Set(candidates.flatMap(({ path }) => (others.has(path) ? [] : path)));
  } finally {
    await clear();
  }
}

/** Puts back each file that is gone, empty or exactly the new one, unless it is staged. Any other may be work. */
async function putFilesBack(site: Site, move: Move): Promise<void> {
  const { checkout } = move;
  const { env } = site;
  const touched = await touchedBy(move);
  if (touched.length === 0) return;
  const [written, listing] = await Promise.all([
    whollyWritten(site, checkout, touched),
    git(checkout, ["ls-files", "-z", "-v", "--stage"], { env }),
  ]);
  const staged = new Map([...listing.matchAll(/([^\t]+)\t([^\0]+)\0/g)].map(([, entry, path]) => [path, entry]));
  const ours = touched.filter(
    ({ path, before, stamp }) =>
      (!stamp?.size || written.has(path)) &&
      staged.get(path) === (before ? `H ${before.mode} ${before.id} 0` : undefined),
  );
  for (const { path, stamp } of ours.filter(({ stamp }) => stamp)) {
    const file = join(checkout, path);
    // It may have been saved since it was compared, so nothing comes between this look and the removal.
    if (stampOf(lstatSync(file, { throwIfNoEntry: false }))?.version !== stamp?.version) continue;
    unlinkSync(file);
    let folder = posix.dirname(path);
    while (folder !== "." && (await removeIfEmpty(join(checkout, folder)))) folder = posix.dirname(folder);
  }
  const input = ours.flatMap(({ path, before }) => (before ? `${path}\0` : [])).join("");
  // Unforced, it overwrites nothing. A file that it cannot make stands in no merge's way.
  await tryGit(checkout, ["checkout-index", "--quiet", "-z", "--stdin"], { env, input });
}

/** After a move that has just failed. Returns whether git had written anything. */
export async function undoMove(site: Site, move: Move): Promise<boolean> {
  const { checkout, from, to, files } = move;
  const touched = new Set((await touchedBy(move)).map(({ path }) => path));
  if (touched.size > 0 && (await standsAt(site, checkout, from))) {
    // Where only the ref could not move, the index has followed the files. One that git left alone is the user's, staged.
    if (files.every(({ path, stamp }) => !stamp || touched.has(path)))
      await tryGit(checkout, ["read-tree", "-m", "-u", "--no-recurse-submodules", to, from], { env: site.env });
    await putFilesBack(site, move);
  }
  await forgetMove(site);
  return touched.size > 0;
}

/** After a move whose end no server saw. Call it only while no git holds the checkout's locks. */
export async function undoLostMove(site: Site, checkout: string): Promise<void> {
  // Git had not begun if the note is unfinished.
  const move = await readFile(await noteOf(site), "utf8")
    .then((text): Move => JSON.parse(text))
    .catch(() => null);
  if (move?.checkout === checkout && (await standsAt(site, checkout, move.from))) await putFilesBack(site, move);
  await forgetMove(site);
}
