import { existsSync, lstatSync } from "node:fs";

/** What a dotfiles manager leaves when its folder moves. It must not pass for a file that the user never wrote. */
export function isDanglingLink(path: string): boolean {
  try {
    return !existsSync(path) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
