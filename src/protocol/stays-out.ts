import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { expandHome, type Paths } from "./paths.ts";
import { readJsonc } from "./read-jsonc.ts";

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

function ignoredFolders({ config }: Paths): string[] {
  try {
    const { ignore = [] } = readJsonc(readFileSync(config), config) as { ignore?: string[] };
    return ignore.map((folder) => real(expandHome(folder)));
  } catch {
    // No file, or a wrong one: the server refuses to start on that, and names the fault.
    return [];
  }
}

/** Decided before connecting, so that a session which stays out tells the server nothing at all. */
export function staysOut(paths: Paths, { cwd, oneShot }: { cwd: string; oneShot: boolean }): boolean {
  const choice = process.env.STRAW_BOSS?.trim().toLowerCase();
  if (choice === "off" || choice === "on") return choice === "off";
  return oneShot || ignoredFolders(paths).some((folder) => isInside(folder, real(cwd)));
}
