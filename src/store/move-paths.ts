import type { DatabaseSync } from "node:sqlite";
import type { Worktree } from "../../machines/subagent/types.ts";

/** Those of all actors, ended ones too. */
export function storedWorktrees(database: DatabaseSync): Worktree[] {
  const sql = "SELECT DISTINCT context -> 'worktree' json FROM actors WHERE context ->> '$.worktree.path' NOT NULL";
  return database
    .prepare(sql)
    .all()
    .map(({ json }) => JSON.parse(json as string));
}

/** Puts each text in contexts and documents through `moved`. The journal keeps saying where things were. */
export function movePaths(database: DatabaseSync, moved: (path: string) => string): void {
  database.function("moved", (path) => moved(path as string));
  database.function("moved_in", (json) =>
    JSON.stringify(JSON.parse(json as string, (_, value) => (typeof value === "string" ? moved(value) : value))),
  );
  database.exec(`BEGIN IMMEDIATE;
    UPDATE actors SET context = moved_in(context) WHERE context <> moved_in(context);
    UPDATE documents SET json = moved_in(json) WHERE json <> moved_in(json);
    UPDATE OR IGNORE documents SET key = moved(key) WHERE key <> moved(key);
    COMMIT`);
}
