import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { parse } from "jsonc-parser";
import { isDanglingLink } from "./dangling-link.ts";
import { expandHome, type Paths } from "./paths.ts";

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Reads past a slip in the file: the next server names that, but one that runs would take the session in. */
function ignoredFolders({ config }: Paths): string[] {
  try {
    const folders: unknown[] = [parse(new TextDecoder().decode(readFileSync(config)))?.ignore].flat();
    return folders.flatMap((folder) => (typeof folder === "string" ? real(expandHome(folder)) : []));
  } catch {
    return [];
  }
}

/** Decided before connecting, so that a session which stays out tells the server nothing at all. */
export function staysOut(paths: Paths, { cwd, oneShot }: { cwd: string; oneShot: boolean }): boolean {
  const choice = process.env.STRAW_BOSS?.trim().toLowerCase();
  if (choice === "off" || choice === "on") return choice === "off";
  // Without the file, any folder may be an ignored one.
  return oneShot || isDanglingLink(paths.config) || ignoredFolders(paths).some((folder) => isInside(folder, real(cwd)));
}
