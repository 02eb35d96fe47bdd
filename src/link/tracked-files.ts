import { join } from "node:path";
import type { IsTracked } from "../../actors/link/ports.ts";
import { tryGit } from "../git/git.ts";

export const isTracked: IsTracked = async (folder, path) => {
  const { stdout } = await tryGit(folder, ["ls-files", "-z", "--full-name", "--", `:(literal)${path}`]);
  return stdout.split("\0").some((file) => file && join(folder, file) === path);
};
