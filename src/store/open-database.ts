import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { Refusal, reasonOf } from "../../machines/refusal.ts";

/** "SBos": tells this database from any other that ends up under its name. */
const applicationId = 0x53426f73;

/** Entry n takes the schema from version n to n + 1. A released entry never changes. */
const migrations = [
  `CREATE TABLE actors (
     id TEXT PRIMARY KEY, chart TEXT NOT NULL, name TEXT NOT NULL COLLATE NOCASE, context TEXT NOT NULL,
     ended INTEGER NOT NULL, supervision TEXT, created_at INTEGER NOT NULL
   ) STRICT;
   CREATE INDEX actors_by_end ON actors (ended, name);
   -- What changes at every step is apart from the context, so that a step writes few pages.
   CREATE TABLE states (actor TEXT PRIMARY KEY, value INTEGER NOT NULL, since INTEGER NOT NULL, seq INTEGER NOT NULL)
     STRICT, WITHOUT ROWID;
   CREATE TABLE keys (key TEXT PRIMARY KEY, actor TEXT NOT NULL) STRICT, WITHOUT ROWID;
   -- State values and transition lists repeat, so rows name them by number.
   CREATE TABLE labels (id INTEGER PRIMARY KEY, json TEXT NOT NULL) STRICT;
   -- "previous" chains an actor's rows. An index by actor would cost each step a page.
   CREATE TABLE journal (
     seq INTEGER PRIMARY KEY, previous INTEGER NOT NULL, at INTEGER NOT NULL, actor TEXT NOT NULL, event TEXT NOT NULL,
     source INTEGER NOT NULL, target INTEGER NOT NULL, edges INTEGER NOT NULL, refusal TEXT, detail TEXT
   ) STRICT;
   CREATE TABLE documents (
     place INTEGER PRIMARY KEY, collection TEXT NOT NULL, key TEXT NOT NULL, scope TEXT NOT NULL, json TEXT NOT NULL,
     UNIQUE (collection, key)
   ) STRICT;
   CREATE INDEX documents_by_scope ON documents (collection, scope);
   CREATE INDEX documents_by_age ON documents (collection);
   PRAGMA application_id = ${applicationId};`,
];

export function damaged(path: string, error: unknown): Refusal {
  const remedy = "It was left as it is. Restore it from a backup, or move it away to start with an empty net.";
  return new Refusal("damaged-database", `${path} is damaged (${reasonOf(error)}). ${remedy}`);
}

const pragma = (database: DatabaseSync, name: string): number =>
  Number(database.prepare(`PRAGMA ${name}`).get()?.[name]);

/** Read-only, since closing a writable connection would checkpoint into a file that must stay untouched. */
function inspect(path: string, check: (database: DatabaseSync) => void): number {
  let database: DatabaseSync | undefined;
  try {
    database = new DatabaseSync(path, { readOnly: true });
    const version = pragma(database, "user_version");
    const isEmpty = !database.prepare("SELECT 1 FROM sqlite_schema").get();
    if (!isEmpty && pragma(database, "application_id") !== applicationId) throw new Error("not a Straw Boss database");
    if (version > migrations.length) {
      const cause = `${path} has schema version ${version}, from a newer Straw Boss; this one reads up to ${migrations.length}`;
      throw new Refusal("newer-database", `${cause}. It was left as it is. Upgrade Straw Boss.`);
    }
    if (!isEmpty) check(database);
    return version;
  } catch (error) {
    throw error instanceof Refusal ? error : damaged(path, error);
  } finally {
    database?.close();
  }
}

/** Checks all that a start reads. The journal and the documents can be large, so only their ends are read. */
function checkIntegrity(database: DatabaseSync): void {
  for (const table of ["actors", "states", "keys", "labels"]) {
    const verdict = database.prepare(`PRAGMA quick_check(${table})`).get()?.quick_check;
    if (verdict !== "ok") throw new Error(`table ${table} fails its check`);
  }
  for (const table of ["journal", "documents"]) database.prepare(`SELECT * FROM ${table} ORDER BY rowid DESC`).get();
}

export function openDatabase(path: string): DatabaseSync {
  const version = existsSync(path) ? inspect(path, checkIntegrity) : 0;
  const database = new DatabaseSync(path);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA busy_timeout = 2000");
  for (const [index, migration] of migrations.entries()) {
    if (index >= version) database.exec(`BEGIN; ${migration} PRAGMA user_version = ${index + 1}; COMMIT`);
  }
  return database;
}
