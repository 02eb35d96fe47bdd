import { EventEmitter } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSync, SQLInputValue, SQLOutputValue } from "node:sqlite";
import { type DatabaseKind, openDatabase } from "../store/open-database.ts";
import { Writer } from "../store/writer.ts";
import { firstBatch } from "./frames.ts";
import type { Invite, Mail, RelayStore, Signal, StoredMail } from "./store.ts";

const relayDatabase: DatabaseKind = {
  /** "SBrl" */
  applicationId: 0x5342726c,
  migrations: [
    `CREATE TABLE tokens (hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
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

const bufferOf = (blob: unknown): Buffer => Buffer.from(blob as Uint8Array);

/** The store of a single relay process. The writes of one tick share a commit. */
export class SqliteRelayStore implements RelayStore {
  readonly #database: DatabaseSync;
  readonly #writer: Writer;
  readonly #signals = new EventEmitter();
  #waiting: { work(): void; done: PromiseWithResolvers<void> }[] = [];

  constructor(folder: string) {
    const path = join(folder, "relay.db");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    closeSync(openSync(path, "a", 0o600));
    this.#database = openDatabase(path, relayDatabase);
    this.#writer = new Writer(this.#database);
  }

  addToken(tokenHash: string): Promise<void> {
    return this.#durably(() => this.#writer.write("INSERT INTO tokens VALUES (?)", tokenHash));
  }

  found(tokenHash: string, team: string, entry: Buffer): Promise<boolean> {
    return this.#wholly(() => {
      if (!this.#changes("DELETE FROM tokens WHERE hash = ?", tokenHash)) return false;
      return this.#changes("INSERT OR IGNORE INTO teams (team) VALUES (?)", team) && this.#insertEntry(team, 0, entry);
    });
  }

  async roster(team: string, from: number): Promise<Buffer[]> {
    const sql = "SELECT entry FROM entries WHERE team = ? AND place >= ? ORDER BY place";
    return this.#rows(sql, team, from).map((row) => bufferOf(row.entry));
  }

  append(team: string, index: number, entry: Buffer): Promise<boolean> {
    return this.#wholly(() => this.#insertEntry(team, index, entry));
  }

  addInvite(team: string, { slot, inviter, expiresAt }: Omit<Invite, "knock">): Promise<void> {
    const sql = "INSERT OR IGNORE INTO invites (team, slot, inviter, expires_at) VALUES (?, ?, ?, ?)";
    return this.#durably(() => this.#writer.write(sql, team, slot, inviter, expiresAt));
  }

  async invites(team: string, now: number): Promise<Invite[]> {
    return this.#rows("SELECT * FROM invites WHERE team = ? AND expires_at > ?", team, now).map((row) => ({
      slot: row.slot as string,
      inviter: row.inviter as string,
      expiresAt: row.expires_at as number,
      knock: row.device ? { device: row.device as string, sealed: bufferOf(row.sealed) } : null,
    }));
  }

  claimInvite(team: string, slot: string, knock: NonNullable<Invite["knock"]>, now: number): Promise<boolean> {
    const sql = `UPDATE invites SET device = ?, sealed = coalesce(sealed, ?)
      WHERE team = ? AND slot = ? AND expires_at > ? AND (device IS NULL OR device = ?)`;
    return this.#wholly(() => this.#changes(sql, knock.device, knock.sealed, team, slot, now, knock.device));
  }

  endInvite(team: string, slot: string): Promise<void> {
    return this.#durably(() => this.#writer.write("DELETE FROM invites WHERE team = ? AND slot = ?", team, slot));
  }

  putMail(team: string, mail: readonly Mail[], mostBytes: number): Promise<boolean> {
    const sql = "INSERT OR IGNORE INTO mail (team, addressee, sender, name, expires_at, envelope) VALUES (?,?,?,?,?,?)";
    return this.#wholly(() => {
      for (const { to, from, name, expiresAt, envelope } of mail) {
        this.#writer.write(sql, team, to, from, name, expiresAt, envelope);
      }
      return this.#rows("SELECT 1 FROM teams WHERE team = ? AND mail_bytes <= ?", team, mostBytes).length > 0;
    });
  }

  async mail(team: string, to: string, after: number, now: number): Promise<StoredMail[]> {
    const sql = `SELECT cursor, envelope FROM mail
      WHERE team = ? AND addressee = ? AND cursor > ? AND expires_at > ? ORDER BY cursor`;
    const rows = this.#writer.statement(sql).iterate(team, to, after, now);
    const batch = firstBatch(rows, (row) => (row.envelope as Uint8Array).length);
    return batch.map((row) => ({ cursor: row.cursor as number, envelope: bufferOf(row.envelope) }));
  }

  takeMail(team: string, to: string, cursors: readonly number[]): Promise<void> {
    const sql = "DELETE FROM mail WHERE cursor = ? AND team = ? AND addressee = ?";
    return this.#durably(() => {
      for (const cursor of cursors) this.#writer.write(sql, cursor, team, to);
    });
  }

  dropMail(team: string, device: string): Promise<void> {
    const sql = "DELETE FROM mail WHERE team = ? AND ? IN (addressee, sender)";
    return this.#durably(() => this.#writer.write(sql, team, device));
  }

  sweep(now: number): Promise<void> {
    return this.#durably(() => {
      for (const table of ["mail", "invites"]) this.#writer.write(`DELETE FROM ${table} WHERE expires_at <= ?`, now);
    });
  }

  publish(team: string, signal: Signal): void {
    this.#signals.emit(team, signal);
  }

  async subscribe(team: string, listener: (signal: Signal) => void): Promise<() => void> {
    this.#signals.on(team, listener);
    return () => void this.#signals.off(team, listener);
  }

  async ping(): Promise<void> {
    this.#rows("SELECT 1 FROM teams LIMIT 1");
  }

  async close(): Promise<void> {
    this.#commit();
    this.#database.close();
  }

  #insertEntry(team: string, index: number, entry: Buffer): boolean {
    return this.#changes("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", team, index, entry);
  }

  #rows(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#writer.statement(sql).all(...values);
  }

  #changes(sql: string, ...values: SQLInputValue[]): boolean {
    this.#writer.write(sql, ...values);
    return this.#rows("SELECT 1 WHERE changes() > 0").length > 0;
  }

  /** Undoes the work if it says no. */
  async #wholly(work: () => boolean): Promise<boolean> {
    let isKept = false;
    await this.#durably(() => {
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
  #durably(work: () => void): Promise<void> {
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
