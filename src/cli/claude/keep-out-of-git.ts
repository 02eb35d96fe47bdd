import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { git, tryGit } from "../../git/git.ts";
import { projectSettings } from "./settings-file.ts";

/** The file names this computer's paths, and an agent's `git add -A` would commit it. Returns what the user should know. */
export async function keepOutOfGit(file: string): Promise<string> {
  const project = dirname(dirname(file));
  const codeOf = async (...args: string[]): Promise<number | undefined> =>
    (await tryGit(project, [...args, "--", projectSettings]).catch(() => undefined))?.code;
  // 0 is ignored already, and 128 is no repository.
  if ((await codeOf("check-ignore", "-q")) !== 1) return "";
  if ((await codeOf("ls-files", "--error-unmatch")) === 0)
    return " git tracks that file, and it now names this computer's paths: do not commit the change.";
  const exclude = resolve(project, await git(project, ["rev-parse", "--git-path", "info/exclude"]));
  mkdirSync(dirname(exclude), { recursive: true });
  appendFileSync(exclude, `\n/${projectSettings}\n`);
  return ` It is listed in ${exclude}, so that git ignores it.`;
}
