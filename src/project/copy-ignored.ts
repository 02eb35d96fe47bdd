import { constants, cp, lstat, readlink } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { git } from "../git/git.ts";

const isThere = (path: string): Promise<boolean> => lstat(path).then(Boolean, () => false);

/** Copies the ignored files that the globs or folders name, with their modes. It overwrites nothing. */
export async function copyIgnored(from: string, to: string, globs: readonly string[]): Promise<void> {
  if (globs.length === 0) return;
  const listed = await git(from, [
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
  const files = listed.split("\0").filter(Boolean);
  const coming = new Set(files.map((file) => join(to, file)));
  for (const path of coming) coming.add(dirname(path));
  for (const file of files) {
    const [source, copy] = [join(from, file), join(to, file)];
    if (await isThere(copy)) continue;
    // A workspace package's link must lead to this checkout's code. What is not here, a link finds where it was.
    const link = await readlink(source).catch(() => null);
    const target = link ? resolve(dirname(copy), link) : "";
    const verbatimSymlinks = target.startsWith(to + sep) && (coming.has(target) || (await isThere(target)));
    await cp(source, copy, { ...options, verbatimSymlinks });
  }
}
