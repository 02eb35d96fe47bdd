import { join } from "node:path";
import type { IsShared } from "../../actors/link/ports.ts";
import { covers } from "../../machines/claims/resource.ts";
import { tryGit } from "../git/git.ts";
import { locateRepository } from "../git/locate-repository.ts";
import { realPathOf } from "../tower/credential-paths.ts";

export const isShared: IsShared = async (folder, tool, path) => {
  if (!covers(folder, path)) return false;
  // In a clone that lies inside the project, git would search what that one tracks.
  if (((await locateRepository(path))?.checkout ?? folder) !== folder) return false;
  // A model's wrong guess at a file's name is not worth a person's confirm.
  if (tool !== "read" || (await realPathOf(path)) === null) return true;
  const { stdout } = await tryGit(folder, ["ls-files", "-z", "--full-name", "--", `:(literal)${path}`]);
  return stdout.split("\0").some((file) => file && join(folder, file) === path);
};
