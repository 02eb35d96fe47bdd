import { existsSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import type { Store } from "../../actors/runtime/ports.ts";
import { Registry } from "../../actors/runtime/registry.ts";
import type { Cursor } from "../../actors/spend/spend.ts";
import { charts } from "../../machines/charts.ts";
import { covers } from "../../machines/claims/resource.ts";
import { tryGit } from "../git/git.ts";
import type { Paths } from "../protocol/paths.ts";
import { realPathOf } from "../reaper/occupants.ts";
import { movePaths, storedWorktrees } from "../store/move-paths.ts";
import { SqliteStore } from "../store/sqlite-store.ts";
import { refuseCopyOfLivingNet } from "./refuse-copy.ts";
import { moveSessionFolders } from "./session-files.ts";

/** The innermost home that holds a path decides, since one may lie inside another. */
function placeNow(state: string, former: readonly string[]): (path: string) => string {
  const homes = [state, ...former].sort((a, b) => b.length - a.length);
  return (path) => {
    const home = homes.find((folder) => path !== folder && covers(folder, path));
    return home ? state + path.slice(home.length) : path;
  };
}

/** Each step can be done again after a crash. Returns the worktrees that are still in a former home. */
async function leave(former: string[], { state }: Paths, database: DatabaseSync, store: Store): Promise<string[]> {
  const placeOf = placeNow(state, former);
  const left = storedWorktrees(database).filter(({ path }) => placeOf(path) !== path);
  // Git knows such a one by its old path, and it may hold work that a copy or a backup lacks.
  const staying = left.map(({ path }) => path).filter((path) => existsSync(join(path, ".git")));
  const moved = (path: string): string => (staying.some((folder) => covers(folder, path)) ? path : placeOf(path));

  for (const { repository, path } of left) {
    if (moved(path) !== path && existsSync(moved(path))) await tryGit(repository, ["worktree", "repair", moved(path)]);
  }
  movePaths(database, moved);
  const cursors = store.collection<Cursor>("spend-cursor");
  for await (const { path, grownBy } of moveSessionFolders(join(state, "agents"), moved)) {
    const cursor = cursors.get(path);
    if (cursor?.offset) cursors.put(path, { ...cursor, offset: cursor.offset + grownBy });
    store.commit([], []);
  }
  return staying;
}

/** Makes a net that was moved, copied or restored to this folder at home here. Call before any actor is restored. */
export async function followMove(database: DatabaseSync, paths: Paths, limits: { journalRows: number }): Promise<void> {
  const store = new SqliteStore(database, limits);
  // The real path at which it last served; and each path, also through a link, that what is stored may start with.
  const [servedAt, spellings] = [store.collection<string>("state-folder"), store.collection<string>("state-spelling")];
  const [here, original] = [realPathOf(paths.state), servedAt.get("path")];
  if (original && original !== here) refuseCopyOfLivingNet(new Registry(store, charts), original, paths);

  for (const home of [paths.state, here]) if (!spellings.get(home)) spellings.put(home, home);
  if (original !== here) servedAt.put("path", here);
  store.commit([], []);

  const former = spellings.list().filter((home) => realPathOf(home) !== here);
  if (former.length === 0) return;
  const staying = await leave(former, paths, database, store);
  for (const home of former) if (!staying.some((path) => covers(home, path))) spellings.delete(home);
  store.commit([], []);
}
