import { type GitOptions, git } from "./git.ts";

/** As `git status --short` lists them, also where the user's settings would hide untracked files. */
export async function uncommittedIn(checkout: string, options?: GitOptions): Promise<string[]> {
  const args = ["-c", "core.quotePath=false", "status", "--porcelain", "--untracked-files=normal"];
  return (await git(checkout, args, options)).split("\n").filter(Boolean);
}
