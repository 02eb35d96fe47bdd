import { cpSync, existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Paths } from "../protocol/paths.ts";

/** Worktrees and train slots are left out: their commits are in the repositories, and they can be made again. */
export const besideDatabase = ({ config }: Paths): string[] => [basename(config), "agents", "uploads"];

/** Not an agent's FIFO, and nothing that a running net has removed since its folder was listed. */
function hasContent(path: string): boolean {
  const entry = statSync(path, { throwIfNoEntry: false });
  return entry !== undefined && (entry.isFile() || entry.isDirectory());
}

export function copyBesideDatabase(paths: Paths, from: string, to: string): void {
  for (const name of besideDatabase(paths).filter((entry) => existsSync(join(from, entry))))
    cpSync(join(from, name), join(to, name), { recursive: true, dereference: true, filter: hasContent });
}

/** One consistent moment of a database, also while its server writes. Fails on one that is damaged, or is no net's. */
export function copyDatabase(from: string, to: string): void {
  // Node 22 warns that the module is experimental, which is nothing that the user can act on.
  process.removeAllListeners("warning");
  const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(from, { readOnly: true });
  try {
    // SQLite takes an empty file, as a copy that was cut short leaves it, for an empty database.
    database.prepare("SELECT 1 FROM documents");
    database.prepare("VACUUM INTO ?").run(to);
  } finally {
    database.close();
  }
}
