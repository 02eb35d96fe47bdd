import { lstat, readdir, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { type Evidence, noEvidence, reasonsOfEvidence } from "../../machines/reaper/evidence.ts";
import { git, tryGit } from "../git/git.ts";
import { lines, namesIn, readClone, readGitFolder } from "./git-folders.ts";
import { fingerprintOf, ignoredIn, isCache, look, pathIn, records, statusOf } from "./ignored-files.ts";

export interface Rebuildable {
  caches: readonly string[];
  /** Fingerprints of the ignored files and folders that set-up made. */
  made: ReadonlyMap<string, string>;
}

interface Reading {
  top: string;
  rebuildable: Rebuildable;
  evidence: Evidence;
  /** The checkouts that were read and the caches in them, each as a path from the top that ends in a slash. */
  seen: Map<string, "checkout" | "cache">;
}

/** A checkout would give a file git's line endings, whichever its author chose. */
const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** git calls a file unchanged whatever a filter strips from it, such as a notebook's outputs. LFS strips nothing. */
async function strippedIn(checkout: string): Promise<string[]> {
  const others = [":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)"];
  const filtered = await look(checkout, ["ls-files", "-z", "--stage", "--", ...others]);
  const stripped: string[] = [];
  for (const path of records(filtered.stdout).flatMap((entry) => (entry.startsWith("100") ? pathIn(entry) : []))) {
    if (!(await lstat(join(checkout, path)).catch(() => null))?.isFile()) continue;
    const { stdout } = await look(checkout, ["cat-file", "--filters", `:0:${path}`]);
    if (withLf(stdout) !== withLf(await readFile(join(checkout, path), "utf8"))) stripped.push(path);
  }
  return stripped;
}

/** Adds what is in one checkout's files, and in its submodules'. Returns its git folder, then theirs. */
async function readFiles(inner: string, reading: Reading): Promise<string[]> {
  const { top, rebuildable, evidence, seen } = reading;
  const checkout = join(top, inner);
  seen.set(inner, "checkout");
  const [itsTop = "", ...gitFolders] = lines(
    await git(checkout, ["rev-parse", "--show-toplevel", "--absolute-git-dir"]),
  );
  // Without its own .git, git would answer for some repository around it.
  if ((await realpath(itsTop)) !== (await realpath(checkout))) throw new Error(`${checkout} is no checkout of its own`);
  const [status, index] = await Promise.all([statusOf(checkout), look(checkout, ["ls-files", "-z", "-v", "--stage"])]);
  for (const line of status) {
    if (!line.startsWith("!!")) evidence[line.startsWith("??") ? "untracked" : "changed"].push(inner + line.slice(3));
  }
  for (const path of ignoredIn(status).map((ignored) => inner + ignored)) {
    const made = rebuildable.made.get(path);
    if (isCache(top, path, rebuildable.caches)) seen.set(`${path}/`, "cache");
    else if (!made || made !== (await fingerprintOf(join(top, path)))) evidence.ignored.push(path);
  }
  if (evidence.changed.length === 0)
    for (const path of await strippedIn(checkout)) evidence.stripped.push(inner + path);
  for (const entry of records(index.stdout)) {
    if (entry.startsWith("H 1") && !entry.startsWith("H 160000")) continue;
    const path = inner + pathIn(entry);
    const place = join(top, path);
    // A sparse checkout marks the files that it leaves out in the same way, and those are not there.
    if (/^[a-zS]/.test(entry) && (await lstat(place).catch(() => null))) evidence.hidden.push(path);
    if (!entry.startsWith("160000", 2)) continue;
    const names = await namesIn(place);
    // git never looks into the folder of a submodule that is not checked out.
    if (!names.includes(".git")) evidence.untracked.push(...names.map((name) => `${path}/${name}`));
    else gitFolders.push(...(await readFiles(`${path}/`, reading)));
  }
  return gitFolders;
}

/** Tools put clones in their caches, as `pip install -e` does, and some leave a `.git` that is no repository. */
async function holdsWork(inner: string, reading: Reading): Promise<boolean> {
  const { code } = await tryGit(reading.top, ["rev-parse", "--resolve-git-dir", join(reading.top, inner, ".git")]);
  if (code !== 0) return false;
  const evidence = noEvidence();
  for (const folder of await readFiles(inner, { ...reading, evidence }))
    await readClone(folder, evidence, { isInCache: true });
  return reasonsOfEvidence({ ...evidence, ignored: [] }).length > 0;
}

/** git says nothing of a `.git` among tracked files, in a cache, or that is damaged. */
async function readNestedRepositories(reading: Reading): Promise<void> {
  const { top, rebuildable, evidence, seen } = reading;
  const open = [{ inner: "", isInCache: false }];
  for (const { inner, isInCache } of open) {
    // Outside a cache, git has already told of a folder that cannot be read.
    const entries = await readdir(join(top, inner), { withFileTypes: true }).catch(() => []);
    const isUnread = entries.some(({ name }) => name === ".git") && seen.get(inner) !== "checkout";
    if (isUnread && (!isInCache || (await holdsWork(inner, reading)))) evidence.untracked.push(`${inner}.git`);
    for (const { name } of entries.filter((entry) => entry.isDirectory() && entry.name !== ".git")) {
      const folder = { inner: `${inner}${name}/`, isInCache: isInCache || seen.get(`${inner}${name}/`) === "cache" };
      if (folder.isInCache || !rebuildable.made.has(inner + name)) open.push(folder);
    }
  }
}

/** Throws if any of it cannot be read. */
export async function gatherEvidence(
  top: string,
  rebuildable: Rebuildable,
): Promise<Evidence & { hasSubmodules: boolean }> {
  const evidence = noEvidence();
  const reading: Reading = { top, rebuildable, evidence, seen: new Map() };
  const [gitFolder = "", ...checkedOut] = await readFiles("", reading);
  const hasSubmodules = await readGitFolder(gitFolder, checkedOut, evidence);
  // This walks all of node_modules, so only where nothing else keeps the worktree.
  if (reasonsOfEvidence(evidence).length === 0) await readNestedRepositories(reading);
  return { ...evidence, hasSubmodules };
}
