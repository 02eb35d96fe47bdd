import { existsSync, renameSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Log, Store } from "../../actors/runtime/ports.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import { commitOf, tryGit } from "../git/git.ts";
import { reconnectSubmodules } from "./submodules.ts";

const isCheckout = (path: string): boolean => existsSync(join(path, ".git"));

/** As through a link or a second mount. */
function isSameFolder(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return a?.ino === b?.ino && a?.dev === b?.dev;
}

/** Tells git where each worktree is now. Returns the paths of those that still stand in a former home. */
export async function followWorktrees(
  worktrees: readonly Worktree[],
  placeOf: (path: string) => string,
  store: Store,
  log: Log,
): Promise<string[]> {
  /** Where a branch was when its worktree's copy was passed over for the original. */
  const copiedAt = store.collection<string>("worktree-copy");
  const staying: string[] = [];
  for (const { repository, path, branch } of worktrees) {
    const [place, name] = [placeOf(path), basename(path)];
    // Git knows such a one by its old path, and it may hold work that a copy or a backup lacks.
    const stays = isCheckout(path) && !isSameFolder(path, place);
    if (stays) staying.push(path);
    if (!isCheckout(place)) continue;
    const [tip, tipThen] = [await commitOf(repository, `refs/heads/${branch}`), copiedAt.get(name)];
    if (stays) {
      if (tip && !tipThen) copiedAt.put(name, tip);
    } else {
      // A copy shares its branch and index with the original, so its next commit would undo the original's later ones.
      const isBehind = Boolean(tip && tipThen) && tipThen !== tip;
      // Also where the path is as it was: a link in it may lead elsewhere now, and git knows only real paths.
      if (!isBehind) await tryGit(repository, ["worktree", "repair", place]);
      if (tip && (isBehind || (place !== path && !(await commitOf(place, "HEAD"))))) {
        const aside = `${place}.outdated-${Date.now()}`;
        renameSync(place, aside);
        log.warn({ folder: aside }, "an outdated copy of a worktree was set aside");
      } else if (place !== path) {
        await reconnectSubmodules(place).catch((err: unknown) => log.warn({ err }, "submodules were not followed"));
      }
      copiedAt.delete(name);
    }
    store.commit([], []);
  }
  return staying;
}
