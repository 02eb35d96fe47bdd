import {
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Refusal } from "../../machines/refusal.ts";
import { platform } from "../procs/platform.ts";
import type { Paths } from "../protocol/paths.ts";
import { isListening } from "../protocol/start-server.ts";

const lockWaitMs = 15_000;
const sqliteBusy = 5;
/** SQLite opens no longer path, counted without links. */
const longestDatabasePath = 504;

function checkLength({ state, lock }: Paths): void {
  const room = longestDatabasePath - `/${basename(lock)}`.length;
  const bytes = Buffer.byteLength(realpathSync(state));
  if (bytes <= room) return;
  const cause = `the state folder's real path has ${bytes} bytes, and SQLite takes at most ${room}`;
  throw new Refusal("long-path", `${cause}. Set PI_CODING_AGENT_DIR to a shorter one.`);
}

/** Not by umask, which the agents that the server starts would inherit. */
export function makePrivate(paths: Paths): void {
  for (const folder of [paths.state, paths.logs, paths.bin]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    platform.makePrivate(folder);
  }
  const sockets = dirname(paths.socket);
  if (sockets !== paths.state) {
    mkdirSync(sockets, { recursive: true, mode: 0o700 });
    const { uid, mode } = lstatSync(sockets);
    if (uid !== process.getuid?.() || mode & 0o077)
      throw new Refusal("foreign-folder", `${sockets} is not yours alone. Remove it.`);
  }
  // SQLite gives its side files the mode of the database.
  for (const file of [paths.lock, paths.database]) if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
}

/**
 * Takes the folder's lock, or returns null if another server serves it. The lock is SQLite's file lock,
 * which the system drops with its process, so it is never stale. Keep the returned handle referenced.
 */
export async function takeLock(paths: Paths): Promise<DatabaseSync | null> {
  checkLength(paths);
  const lock = new DatabaseSync(paths.lock);
  lock.exec("PRAGMA busy_timeout = 50");
  // The holder may be starting or leaving, and in both cases does not listen.
  for (const deadline = Date.now() + lockWaitMs; Date.now() < deadline; ) {
    try {
      lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
      return lock;
    } catch (error) {
      if ((error as { errcode?: number }).errcode !== sqliteBusy) throw error;
      if (await isListening(paths.socket)) return null;
    }
  }
  throw new Refusal("locked", `another server holds ${paths.lock}, but does not listen. End that process.`);
}

/** Whether another server holds the lock of that state folder. */
export function isServedElsewhere(folder: string, own: Paths): boolean {
  const path = join(folder, basename(own.lock));
  const [theirs, ours] = [path, own.lock].map((file) => statSync(file, { throwIfNoEntry: false }));
  // One folder can be mounted in two places.
  if (!theirs || (theirs.ino === ours?.ino && theirs.dev === ours.dev)) return false;
  let lock: DatabaseSync | undefined;
  try {
    lock = new DatabaseSync(path, { readOnly: true });
    lock.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    return (error as { errcode?: number }).errcode === sqliteBusy;
  } finally {
    lock?.close();
  }
}

/** Agents get this `sb`, which runs on the server's own Node whatever their PATH holds. */
export function writeShim(paths: Paths, dist: string): void {
  for (const [name, script] of Object.entries(platform.shims("sb", [process.execPath, join(dist, "sb.cjs")]))) {
    const shim = join(paths.bin, name);
    writeFileSync(`${shim}.new`, script, { mode: 0o700 });
    renameSync(`${shim}.new`, shim);
  }
}
