import { existsSync } from "node:fs";
import { lstat, readdir, realpath } from "node:fs/promises";
import { basename, join, posix } from "node:path";
import { type Evidence, noEvidence } from "../../machines/reaper/evidence.ts";
import { git } from "../git/git.ts";
import { fingerprintOf, ignoredIn, isCache, records, statusOf } from "./ignored-files.ts";

export interface Rebuildable {
  caches: readonly string[];
  /** Fingerprints of the ignored files and folders that set-up made. */
  made: ReadonlyMap<string, string>;
}

const operationFiles = [
  "rebase-merge",
  "rebase-apply",
  "sequencer",
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "BISECT_LOG",
];

const lines = (output: string): string[] => output.split("\n").filter(Boolean);

async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? readdir(folder) : [];
}

const pathIn = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);

/** git says nothing of a repository that was begun in a folder which holds tracked files. */
function repositoriesAmong(checkout: string, tracked: readonly string[]): string[] {
  const folders = new Set(tracked.map((path) => posix.dirname(path)));
  for (const folder of folders) folders.add(posix.dirname(folder));
  folders.delete(".");
  return [...folders].map((folder) => `${folder}/.git`).filter((path) => existsSync(join(checkout, path)));
}

/** Adds what is in one checkout's files, and in its submodules'. Returns its git folder, then theirs. */
async function readFiles(top: string, inner: string, rebuildable: Rebuildable, evidence: Evidence): Promise<string[]> {
  const checkout = join(top, inner);
  const [itsTop = "", ...gitFolders] = lines(
    await git(checkout, ["rev-parse", "--show-toplevel", "--absolute-git-dir"]),
  );
  // Without its own .git, git would answer for some repository around it.
  if ((await realpath(itsTop)) !== (await realpath(checkout))) throw new Error(`${checkout} is no checkout of its own`);
  const [status, index] = await Promise.all([statusOf(checkout), git(checkout, ["ls-files", "-z", "-v", "--stage"])]);
  for (const line of status) {
    if (!line.startsWith("!!")) evidence[line.startsWith("??") ? "untracked" : "changed"].push(inner + line.slice(3));
  }
  for (const path of ignoredIn(status).map((ignored) => inner + ignored)) {
    if (isCache(top, path, rebuildable.caches)) continue;
    const made = rebuildable.made.get(path);
    if (!made || made !== (await fingerprintOf(join(top, path)))) evidence.ignored.push(path);
  }
  const entries = records(index);
  for (const path of repositoriesAmong(checkout, entries.map(pathIn))) evidence.untracked.push(inner + path);
  for (const entry of entries) {
    if (entry.startsWith("H 1") && !entry.startsWith("H 160000")) continue;
    const path = inner + pathIn(entry);
    const place = join(top, path);
    // A sparse checkout marks the files that it leaves out in the same way, and those are not there.
    if (/^[a-zS]/.test(entry) && (await lstat(place).catch(() => null))) evidence.hidden.push(path);
    if (!entry.startsWith("160000", 2)) continue;
    const names = await namesIn(place);
    // git never looks into the folder of a submodule that is not checked out.
    if (!names.includes(".git")) evidence.untracked.push(...names.map((name) => `${path}/${name}`));
    else gitFolders.push(...(await readFiles(top, `${path}/`, rebuildable, evidence)));
  }
  return gitFolders;
}

/** Also those of submodules that are no longer checked out. A submodule's name may hold slashes. */
async function gitFoldersUnder(folder: string): Promise<string[]> {
  const names = await namesIn(folder);
  if (names.includes("HEAD") && names.includes("objects"))
    return [folder, ...(await gitFoldersUnder(join(folder, "modules")))];
  return (await Promise.all(names.map((name) => gitFoldersUnder(join(folder, name))))).flat();
}

/** A worktree's submodules are clones of their own, so all that they have not pushed goes with it. */
async function hasOwnCommits(gitFolder: string): Promise<boolean> {
  const place = ["--git-dir", gitFolder, "--work-tree", gitFolder];
  return (await git(gitFolder, [...place, "rev-list", "-1", "--all", "--reflog", "--not", "--remotes"])) !== "";
}

/** HEAD's reflog and a few refs are the worktree's own. A branch's reflog stays, and with it what was amended there. */
async function commitsOnlyIn(top: string): Promise<string[]> {
  const [visited, own, logged] = await Promise.all([
    git(top, ["rev-list", "--walk-reflogs", "HEAD", "--"]),
    git(top, ["for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten"]),
    git(top, ["rev-list", "--walk-reflogs", "--branches", "--"]),
  ]);
  const input = [...lines(visited), ...lines(own), ...lines(logged).map((commit) => `^${commit}`), ""].join("\n");
  const kept = ["--not", "--branches", "--tags", "--remotes", "--glob=refs/stas[h]", "--"];
  return lines(await git(top, ["rev-list", "--abbrev-commit", "--stdin", "HEAD", ...kept], { input }));
}

/** Throws if any of it cannot be read. */
export async function gatherEvidence(
  top: string,
  rebuildable: Rebuildable,
): Promise<Evidence & { hasSubmodules: boolean }> {
  const evidence = noEvidence();
  const [gitFolder = "", ...checkedOut] = await readFiles(top, "", rebuildable, evidence);
  const names = await readdir(gitFolder);
  evidence.operations = names.filter((name) => operationFiles.includes(name));
  evidence.locks = names.flatMap((name) =>
    name === "locked" ? "git worktree lock" : name.endsWith(".lock") ? name : [],
  );
  evidence.commits = await commitsOnlyIn(top);
  const submodules = new Set([...checkedOut, ...(await gitFoldersUnder(join(gitFolder, "modules")))]);
  for (const folder of submodules) {
    if (await hasOwnCommits(folder)) evidence.submodules.push(basename(folder.replace(/.\.git$/, "")));
  }
  return { ...evidence, hasSubmodules: submodules.size > 0 || names.includes("modules") };
}
