import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "./paths.ts";

/** Names the newest built package that has called on this state folder. */
export const newestFile = ({ state }: Paths): string => join(state, "newest-package");

export const isNewer = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) > 0;

/** Read from the disk each time: a package can be upgraded in place, or removed. */
export function versionAt(dist: string): string {
  try {
    return JSON.parse(readFileSync(join(dist, "manifest.json"), "utf8")).version;
  } catch {
    return "";
  }
}

/** Agents that still run an older extension must not bring its server back. */
export function newestDist(own: string, paths: Paths): string {
  try {
    const recorded = readFileSync(newestFile(paths), "utf8");
    return isNewer(versionAt(recorded), versionAt(own)) ? recorded : own;
  } catch {
    return own;
  }
}
