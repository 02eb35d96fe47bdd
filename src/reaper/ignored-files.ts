import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { type GitOutcome, tryGit } from "../git/git.ts";

/** What a tool makes again by itself. Not `dist` or `build`, where people do put things by hand. */
const usualCaches = [
  "node_modules",
  "__pycache__",
  ".venv",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".tox",
  ".gradle",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".turbo",
  ".parcel-cache",
  ".eslintcache",
  ".DS_Store",
];

/** A filter can hang, and git with it. */
const readingMs = 5 * 60_000;
const distrust = ["core.fsmonitor=false", "core.untrackedCache=false", "core.checkStat=default"];

export const records = (output: string): string[] => output.split("\0").filter(Boolean);

/** Of a record of `ls-files --stage`. */
export const pathIn = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);

/** For a command that reads the index. It overrules any setting by which git would trust a cache. */
export async function look(checkout: string, args: readonly string[]): Promise<GitOutcome> {
  const options = { env: { ...process.env, LC_ALL: "C" }, signal: AbortSignal.timeout(readingMs) };
  // Where the disk tells cases apart and git is set not to, it would take a new readme.md for the tracked README.md.
  const settings = existsSync(join(checkout, ".GIT")) ? distrust : [...distrust, "core.ignoreCase=false"];
  const outcome = await tryGit(checkout, [...settings.flatMap((setting) => ["-c", setting]), ...args], options);
  if (outcome.code !== 0) throw new Error(`git ${args[0]} failed: ${outcome.stderr.trim()}`);
  return outcome;
}

/** `XY path` for each. The flags overrule any setting by which git would say less. */
export async function statusOf(checkout: string): Promise<string[]> {
  const all = ["--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"];
  const { stdout, stderr } = await look(checkout, ["status", "--porcelain", "-z", ...all]);
  // Of a folder that it may not read, such as a container's, git only warns.
  const unread = [...stderr.matchAll(/could not open directory '(.*)'/g)].map(([, folder]) => `?? ${folder}`);
  return [...records(stdout), ...unread];
}

export const ignoredIn = (status: readonly string[]): string[] =>
  status.filter((line) => line.startsWith("!!")).map((line) => line.slice(3).replace(/\/$/, ""));

/**
 * A listed cache is a path from the top, or the name of what is ignored, at any depth: `build` does not make a cache
 * of `src/build/.env`. `CACHEDIR.TAG` is how a folder says so itself.
 */
export function isCache(top: string, path: string, listed: readonly string[]): boolean {
  const fits = (cache: string): boolean =>
    `${path}/`.startsWith(`${cache.replaceAll(/^\.?\/|\/$/g, "")}/`) || basename(path) === cache.replace(/\/$/, "");
  const isUsual = path.split("/").some((name) => usualCaches.includes(name));
  return isUsual || listed.some(fits) || existsSync(join(top, path, "CACHEDIR.TAG"));
}

/** Changes when anything in a file or folder does. A change time, unlike a modification time, cannot be set back. */
export async function fingerprintOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  const open = [path];
  for (const next of open) {
    const entry = await lstat(next, { bigint: true });
    if (entry.isDirectory()) for (const name of (await readdir(next)).sort()) open.push(join(next, name));
    else hash.update(`${relative(path, next)}\0${entry.size} ${entry.mtimeNs} ${entry.ctimeNs}\0`);
  }
  return hash.digest("base64url");
}
