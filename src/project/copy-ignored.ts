import { constants, cp, lstat, readlink, rm } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { covers } from "../../machines/claims/resource.ts";
import { listed } from "../../machines/words.ts";
import { git, tryGit } from "../git/git.ts";

const isThere = (path: string): Promise<boolean> => lstat(path).then(Boolean, () => false);

async function requireIgnored(checkout: string, files: readonly string[]): Promise<void> {
  const input = files.map((file) => `./${file}\0`).join("");
  const { code, stdout, stderr } = await tryGit(checkout, ["check-ignore", "--no-index", "--stdin", "-z"], { input });
  if (code > 1) throw new Error(`git check-ignore failed: ${stderr.trim()}`);
  const ignored = new Set(stdout.split("\0"));
  const exposed = files.filter((file) => !ignored.has(`./${file}`));
  if (exposed.length === 0) return;
  const cause = `its branch does not ignore ${listed(exposed)}, so a copy could be committed`;
  throw new Error(`${cause}. Commit the .gitignore and start from there, or list it in .git/info/exclude`);
}

/**
 * git lists a nested repository, whole, for any glob that could fit something in it. It must be named, or lie in a
 * folder that is. A linked worktree never comes along: git in its copy would move the original's branch.
 */
async function isRepositoryMeant(from: string, folder: string, globs: readonly string[]): Promise<boolean> {
  const place = resolve(from, folder);
  const named = globs.map((glob) => resolve(from, glob.replace(/\/\*+$/, "")));
  const isNamed = named.some((path) => covers(path, place) || covers(place, path));
  return isNamed && !(await lstat(join(place, ".git"))).isFile();
}

/**
 * Copies the ignored files that the globs or folders name, with their modes. It overwrites nothing.
 * Where somebody commits, they must be ignored too, as they often hold keys.
 */
export async function copyIgnored(
  from: string,
  to: string,
  globs: readonly string[],
  { takesCommits = false } = {},
): Promise<void> {
  if (globs.length === 0) return;
  const found = await git(from, [
    "--glob-pathspecs",
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--",
    ...globs,
  ]);
  const options = { force: false, recursive: true, mode: constants.COPYFILE_FICLONE };
  const files: string[] = [];
  for (const file of found.split("\0").filter(Boolean))
    if (!file.endsWith("/") || (await isRepositoryMeant(from, file, globs))) files.push(file);
  const coming = new Set(files.map((file) => join(to, file)));
  for (const path of coming) coming.add(dirname(path));
  const missing: string[] = [];
  for (const file of files) if (!(await isThere(join(to, file)))) missing.push(file);
  async function copyOne(file: string): Promise<void> {
    const [source, copy] = [join(from, file), join(to, file)];
    // A workspace package's link must lead to this checkout's code. What is not here, a link finds where it was.
    const link = await readlink(source).catch(() => null);
    const target = link ? resolve(dirname(copy), link) : "";
    const verbatimSymlinks = target.startsWith(to + sep) && (coming.has(target) || (await isThere(target)));
    await cp(source, copy, { ...options, verbatimSymlinks });
  }
  // These go first, since a folder such as .venv ignores itself.
  const isRules = (file: string): boolean => basename(file) === ".gitignore";
  const rules = missing.filter(isRules);
  try {
    for (const file of rules) await copyOne(file);
    if (takesCommits && missing.length > 0) await requireIgnored(to, missing);
  } catch (error) {
    for (const file of rules) await rm(join(to, file), { force: true });
    throw error;
  }
  for (const file of missing) if (!isRules(file)) await copyOne(file);
}
