import { existsSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { Refusal, reasonOf } from "../../machines/refusal.ts";

export interface DatabaseKind {
  /** Tells this database from any other that ends up under its name. */
  applicationId: number;
  /** Entry n takes the schema from version n to n + 1. A released entry never changes. */
  migrations: readonly string[];
  /** Checked in full at each start. */
  smallTables: readonly string[];
  /** Only their ends are read. */
  largeTables: readonly string[];
}

export function damaged(path: string, error: unknown): Refusal {
  const remedy = "It was left as it is. Restore it from a backup, or move it away to start afresh.";
  return new Refusal("damaged-database", `${path} is damaged (${reasonOf(error)}). ${remedy}`);
}

const pragma = (database: DatabaseSync, name: string): number =>
  Number(database.prepare(`PRAGMA ${name}`).get()?.[name]);

/** Read-only, since closing a writable connection would checkpoint into a file that must stay untouched. */
function inspect(path: string, kind: DatabaseKind): number {
  const { applicationId, migrations } = kind;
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
    // An older schema may lack the tables that this one checks.
    if (version === migrations.length) checkIntegrity(database, kind);
    return version;
  } catch (error) {
    throw error instanceof Refusal ? error : damaged(path, error);
  } finally {
    database?.close();
  }
}

function checkIntegrity(database: DatabaseSync, { smallTables, largeTables }: DatabaseKind): void {
  for (const table of smallTables) {
    const verdict = database.prepare(`PRAGMA quick_check(${table})`).get()?.quick_check;
    if (verdict !== "ok") throw new Error(`table ${table} fails its check`);
  }
  for (const table of largeTables) database.prepare(`SELECT * FROM ${table} ORDER BY rowid DESC`).get();
}

export function openDatabase(path: string, kind: DatabaseKind): DatabaseSync {
  const version = existsSync(path) ? inspect(path, kind) : 0;
  const database = new DatabaseSync(path);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA busy_timeout = 2000");
  for (const [index, migration] of kind.migrations.entries()) {
    const stamp = `PRAGMA application_id = ${kind.applicationId}; PRAGMA user_version = ${index + 1}`;
    if (index >= version) database.exec(`BEGIN; ${migration}; ${stamp}; COMMIT`);
  }
  return database;
}
