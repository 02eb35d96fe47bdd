import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { covers } from "../../machines/claims/resource.ts";
import { Refusal } from "../../machines/refusal.ts";
import { projectOf } from "../git/locate-repository.ts";
import { expandHome } from "../protocol/paths.ts";

/** A path as the boss typed it. The page has no current folder. */
export function typedPath(typed: string, cwd: string | null): string {
  const path = expandHome(typed);
  if (!cwd && !isAbsolute(path)) throw new Refusal("bad-path", `${typed} must be absolute, or start with ~/.`);
  return resolve(cwd ?? "/", path);
}

/** The real path of a folder that a team may share. */
export async function projectFolder(path: string): Promise<string> {
  const folder = await realpath(path).catch(() => null);
  if (!folder || !(await stat(folder)).isDirectory()) throw new Refusal("no-folder", `${path} is no folder.`);
  if (covers(folder, await realpath(homedir()).catch(homedir))) {
    throw new Refusal(
      "home-folder",
      `${folder} is your home folder or holds it, so it cannot be a project. Name the project's own.`,
    );
  }
  // A tower and its board cover a whole repository, so a part of one could not be shared alone.
  const project = await projectOf(folder);
  if (project !== folder) {
    throw new Refusal(
      "part-of-project",
      `${folder} belongs to the repository ${project}. A team shares a whole one: name that.`,
    );
  }
  return folder;
}
