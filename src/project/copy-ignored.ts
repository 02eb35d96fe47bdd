import { constants, cp } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../git/git.ts";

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
  for (const file of listed.split("\0").filter(Boolean)) await cp(join(from, file), join(to, file), options);
}
