import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Towers } from "../../actors/tower/towers.ts";
import { folderOf } from "../../machines/hosts/workspace.ts";
import { Refusal } from "../../machines/refusal.ts";
import { projectOf } from "../git/locate-repository.ts";
import { ownWorkspace } from "../hosts/own-workspace.ts";
import { expandHome } from "../protocol/paths.ts";
import type { Caller } from "../server/handler.ts";

/**
 * The workspace that the boss means: the one named, else the caller's. A folder means the workspace that has
 * agents in it, in whichever host, and a new one if none has.
 */
export async function chooseWorkspace(towers: Towers, caller: Caller, name: string | undefined): Promise<string> {
  const known = towers.workspaces();
  const inFolder = (folder: string, otherwise: string): string => {
    const there = known.filter((workspace) => folderOf(workspace) === folder);
    if (there.length <= 1 || there.includes(otherwise))
      return there.includes(otherwise) ? otherwise : (there[0] ?? otherwise);
    throw new Refusal("ambiguous-name", `several workspaces are in ${folder}. Choose with -w: ${there.join(", ")}.`);
  };
  if (!name) {
    const own = ownWorkspace(caller);
    return inFolder(folderOf(own), own);
  }
  try {
    return towers.workspaceNamed(name);
  } catch (error) {
    const path = resolve(caller.cwd ?? "/", expandHome(name));
    if (!(error instanceof Refusal && error.code === "unknown-workspace" && existsSync(path))) throw error;
    const folder = await projectOf(path);
    return inFolder(folder, folder);
  }
}
