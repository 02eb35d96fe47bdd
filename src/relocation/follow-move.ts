import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import type { Log, Store } from "../../actors/runtime/ports.ts";
import { Registry } from "../../actors/runtime/registry.ts";
import { charts } from "../../machines/charts.ts";
import { covers } from "../../machines/claims/resource.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import type { Paths } from "../protocol/paths.ts";
import { realPathOf } from "../reaper/occupants.ts";
import { movePaths, storedWorktrees } from "../store/move-paths.ts";
import { refuseCopyOfLivingNet } from "./refuse-copy.ts";
import { moveSessionFolders } from "./session-files.ts";
import { followWorktrees } from "./worktrees.ts";

interface Moving {
  database: DatabaseSync;
  store: Store;
  paths: Paths;
  log: Log;
}

/** The innermost home that holds a path decides, since one may lie inside another. */
function placeNow(state: string, homes: readonly string[], former: readonly string[]): (path: string) => string {
  const innermostFirst = homes.toSorted((a, b) => b.length - a.length);
  return (path) => {
    const home = innermostFirst.find((folder) => covers(folder, path));
    return home && home !== path && former.includes(home) ? state + path.slice(home.length) : path;
  };
}

/** Each step can be done again after a crash. Returns whether a worktree is still in a former home. */
async function leave(placeOf: (path: string) => string, { database, store, paths, log }: Moving): Promise<boolean> {
  const staying = (await followWorktrees(storedWorktrees(database), placeOf, store, log)).map(placeOf);
  // Compared at their new places: pi names a folder by its real path, and the net by the one through a link.
  const moved = (path: string): string =>
    staying.some((folder) => covers(folder, placeOf(path))) ? path : placeOf(path);
  movePaths(database, moved);
  await moveSessionFolders(join(paths.state, "agents"), moved, store);
  return staying.length > 0;
}

/** Makes a net that was moved, copied or restored to this folder at home here. Call before any actor is restored. */
export async function followMove(moving: Moving): Promise<void> {
  const { store, paths } = moving;
  // The real path at which it last served; and each path, also through a link, that what is stored may start with.
  const [servedAt, spellings] = [store.collection<string>("state-folder"), store.collection<string>("state-spelling")];
  const [here, original] = [realPathOf(paths.state), servedAt.get("path")];
  if (original && original !== here) refuseCopyOfLivingNet(new Registry(store, charts), original, paths);

  try {
    for (const home of [paths.state, here]) if (!spellings.get(home)) spellings.put(home, home);
    if (original !== here) servedAt.put("path", here);
    store.commit([], []);

    const homes = spellings.list();
    const former = homes.filter((home) => realPathOf(home) !== here);
    if (former.length === 0 || (await leave(placeNow(paths.state, homes, former), moving))) return;
    for (const home of former) spellings.delete(home);
    store.commit([], []);
  } catch (error) {
    const cause = `the net could not settle in ${paths.state}: ${reasonOf(error)}`;
    throw new Refusal("not-saved", `${cause}. Nothing is lost. Check the disk, then run sb up.`);
  }
}
