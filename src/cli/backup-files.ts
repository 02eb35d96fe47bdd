import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Paths } from "../protocol/paths.ts";

/** Worktrees and train slots are left out: their commits are in the repositories, and they can be made again. */
const folders = ["agents", "uploads"];

/** Not an agent's FIFO, and nothing that a running net has removed since its folder was listed. */
function hasContent(path: string): boolean {
  const entry = statSync(path, { throwIfNoEntry: false });
  return entry !== undefined && (entry.isFile() || entry.isDirectory());
}

export function copyBesideDatabase(paths: Paths, from: string, to: string): void {
  for (const name of [basename(paths.config), ...folders].filter((entry) => existsSync(join(from, entry))))
    cpSync(join(from, name), join(to, name), { recursive: true, dereference: true, filter: hasContent });
}

/**
 * Puts a backup's conversations and uploads among the net's. Agents outlive a stopped server and go on appending to
 * theirs, so a file stays if the backup has none, or only its beginning. Any other goes to `aside` first.
 */
export function restoreFiles({ state }: Paths, from: string, aside: string): void {
  const entries = folders
    .filter((name) => existsSync(join(from, name)))
    .flatMap((name) => readdirSync(join(from, name), { recursive: true, withFileTypes: true }));
  for (const entry of entries) {
    if (!entry.isFile()) continue;
    const source = join(entry.parentPath, entry.name);
    const name = relative(from, source);
    const target = join(state, name);
    if (existsSync(target)) {
      const backedUp = readFileSync(source);
      if (backedUp.equals(readFileSync(target).subarray(0, backedUp.length))) continue;
      cpSync(target, join(aside, name), { dereference: true });
      rmSync(target);
    }
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    copyFileSync(source, target);
  }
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
