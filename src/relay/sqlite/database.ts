import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSync, SQLInputValue, SQLOutputValue } from "node:sqlite";
import { type DatabaseKind, openDatabase } from "../../store/open-database.ts";
import { Writer } from "../../store/writer.ts";

const relayDatabase: DatabaseKind = {
  /** "SBrl" */
  applicationId: 0x5342726c,
  migrations: [
    `CREATE TABLE store (id TEXT NOT NULL, pulses INTEGER NOT NULL) STRICT;
     INSERT INTO store VALUES (lower(hex(randomblob(16))), 0);
     CREATE TABLE tokens (hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
     CREATE TABLE teams (team TEXT PRIMARY KEY, mail_bytes INTEGER NOT NULL DEFAULT 0) STRICT, WITHOUT ROWID;
     CREATE TABLE entries (team TEXT, place INTEGER, entry BLOB NOT NULL, PRIMARY KEY (team, place)) STRICT;
     CREATE TABLE invites (
       team TEXT, slot TEXT, inviter TEXT NOT NULL, expires_at INTEGER NOT NULL, device TEXT, sealed BLOB,
       PRIMARY KEY (team, slot)
     ) STRICT;
     CREATE TABLE mail (
       cursor INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT NOT NULL, addressee TEXT NOT NULL, sender TEXT NOT NULL,
       name TEXT NOT NULL, expires_at INTEGER NOT NULL, envelope BLOB NOT NULL, UNIQUE (team, addressee, sender, name)
     ) STRICT;
     CREATE INDEX mail_in_order ON mail (team, addressee);
     CREATE TRIGGER mail_in AFTER INSERT ON mail BEGIN
       UPDATE teams SET mail_bytes = mail_bytes + length(new.envelope) WHERE team = new.team;
     END;
     CREATE TRIGGER mail_out AFTER DELETE ON mail BEGIN
       UPDATE teams SET mail_bytes = mail_bytes - length(old.envelope) WHERE team = old.team;
     END;`,
  ],
  smallTables: ["tokens", "teams"],
  largeTables: ["entries", "mail"],
};

type Row = Record<string, SQLOutputValue>;

/** `relay.db`. The writes of one tick share a commit. */
export class RelayDatabase {
  readonly #database: DatabaseSync;
  readonly #writer: Writer;
  readonly #waiting: { work(): void; done: PromiseWithResolvers<void> }[] = [];

  constructor(folder: string) {
    const path = join(folder, "relay.db");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    closeSync(openSync(path, "a", 0o600));
    this.#database = openDatabase(path, relayDatabase);
    this.#writer = new Writer(this.#database);
  }

  close(): void {
    this.#commit();
    this.#database.close();
  }

  /** Only inside `durably` or `wholly`. */
  write(sql: string, ...values: SQLInputValue[]): void {
    this.#writer.write(sql, ...values);
  }

  iterate(sql: string, ...values: SQLInputValue[]): Iterable<Row> {
    return this.#writer.statement(sql).iterate(...values);
  }

  rows(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#writer.statement(sql).all(...values);
  }

  changes(sql: string, ...values: SQLInputValue[]): boolean {
    this.#writer.write(sql, ...values);
    return this.rows("SELECT 1 WHERE changes() > 0").length > 0;
  }

  /** Undoes the work if it says no. */
  async wholly(work: () => boolean): Promise<boolean> {
    let isKept = false;
    await this.durably(() => {
      this.#writer.mark();
      try {
        isKept = work();
      } finally {
        this.#writer.unmark({ revert: !isKept });
      }
    });
    return isKept;
  }

  /** Writes run together at the end of the tick, so a read never sees one that is not committed. */
  durably(work: () => void): Promise<void> {
    const done = Promise.withResolvers<void>();
    if (this.#waiting.push({ work, done }) === 1) setImmediate(() => this.#commit());
    return done.promise;
  }

  #commit(): void {
    const batch = this.#waiting.splice(0);
    if (batch.length === 0) return;
    try {
      this.#writer.commit(() => {
        for (const { work } of batch) work();
      });
      for (const { done } of batch) done.resolve();
    } catch (error) {
      for (const { done } of batch) done.reject(error);
    }
  }
}
