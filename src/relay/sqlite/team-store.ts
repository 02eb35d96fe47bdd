import { firstBatch } from "../frames.ts";
import type { Invite, Knock, Mail, Shout, Signal, StoredMail, TeamStore } from "../store.ts";
import type { RelayDatabase } from "./database.ts";

interface Signals {
  tell(signal: Signal): void;
  stop(): void;
}

const bufferOf = (blob: unknown): Buffer => {
  const { buffer, byteOffset, byteLength } = blob as Uint8Array;
  return Buffer.from(buffer, byteOffset, byteLength);
};

export class SqliteTeamStore implements TeamStore {
  readonly #team: string;
  readonly #database: RelayDatabase;
  readonly #signals: Signals;

  constructor(team: string, database: RelayDatabase, signals: Signals) {
    this.#team = team;
    this.#database = database;
    this.#signals = signals;
  }

  found(tokenHash: string, entry: Buffer): Promise<boolean> {
    return this.#change(
      { type: "roster" },
      () =>
        this.#database.changes("DELETE FROM tokens WHERE hash = ?", tokenHash) &&
        this.#database.changes("INSERT OR IGNORE INTO teams (team) VALUES (?)", this.#team) &&
        this.#insertEntry(0, entry),
    );
  }

  async roster(from: number): Promise<Buffer[]> {
    const sql = "SELECT entry FROM entries WHERE team = ? AND place >= ? ORDER BY place";
    return this.#database.rows(sql, this.#team, from).map((row) => bufferOf(row.entry));
  }

  append(index: number, entry: Buffer): Promise<boolean> {
    return this.#change({ type: "roster" }, () => this.#insertEntry(index, entry));
  }

  async addInvite({ slot, inviter, expiresAt }: Omit<Invite, "knock">): Promise<void> {
    const sql = "INSERT OR IGNORE INTO invites (team, slot, inviter, expires_at) VALUES (?, ?, ?, ?)";
    await this.#database.durably(() => this.#database.write(sql, this.#team, slot, inviter, expiresAt));
  }

  async invites(now: number): Promise<Invite[]> {
    const sql = "SELECT * FROM invites WHERE team = ? AND expires_at > ?";
    return this.#database.rows(sql, this.#team, now).map((row) => ({
      slot: row.slot as string,
      inviter: row.inviter as string,
      expiresAt: row.expires_at as number,
      knock: row.device ? { device: row.device as string, sealed: bufferOf(row.sealed) } : null,
    }));
  }

  claimInvite(slot: string, { device, sealed }: Knock, now: number): Promise<boolean> {
    const sql = `UPDATE invites SET device = ?, sealed = coalesce(sealed, ?)
      WHERE team = ? AND slot = ? AND expires_at > ? AND (device IS NULL OR device = ?)`;
    return this.#change({ type: "invites" }, () =>
      this.#database.changes(sql, device, sealed, this.#team, slot, now, device),
    );
  }

  async endInvite(slot: string): Promise<void> {
    const sql = "DELETE FROM invites WHERE team = ? AND slot = ?";
    await this.#change({ type: "invites" }, () => this.#database.changes(sql, this.#team, slot));
  }

  putMail({ from, to, expiresAt, items }: Mail, mostBytes: number): Promise<boolean> {
    const sql = "INSERT OR IGNORE INTO mail (team, addressee, sender, name, expires_at, envelope) VALUES (?,?,?,?,?,?)";
    const fits = "SELECT 1 FROM teams WHERE team = ? AND mail_bytes <= ?";
    return this.#change({ type: "mail", from, to, count: items.length }, () => {
      for (const { name, envelope } of items)
        this.#database.write(sql, this.#team, to, from, name, expiresAt, envelope);
      return this.#database.rows(fits, this.#team, mostBytes).length > 0;
    });
  }

  async mail(to: string, after: number, now: number): Promise<StoredMail[]> {
    const sql = `SELECT cursor, envelope FROM mail
      WHERE team = ? AND addressee = ? AND cursor > ? AND expires_at > ? ORDER BY cursor`;
    const rows = this.#database.iterate(sql, this.#team, to, after, now);
    const batch = firstBatch(rows, (row) => (row.envelope as Uint8Array).length);
    return batch.map((row) => ({ cursor: row.cursor as number, envelope: bufferOf(row.envelope) }));
  }

  takeMail(to: string, cursors: readonly number[]): Promise<void> {
    const sql = "DELETE FROM mail WHERE cursor = ? AND team = ? AND addressee = ?";
    return this.#database.durably(() => {
      for (const cursor of cursors) this.#database.write(sql, cursor, this.#team, to);
    });
  }

  dropMail(device: string): Promise<void> {
    const sql = "DELETE FROM mail WHERE team = ? AND ? IN (addressee, sender)";
    return this.#database.durably(() => this.#database.write(sql, this.#team, device));
  }

  shout(shout: Shout): void {
    this.#signals.tell(shout);
  }

  close(): void {
    this.#signals.stop();
  }

  #insertEntry(index: number, entry: Buffer): boolean {
    return this.#database.changes("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", this.#team, index, entry);
  }

  /** Announces the work once it is committed, unless it says no. */
  async #change(signal: Signal, work: () => boolean): Promise<boolean> {
    const isKept = await this.#database.wholly(work);
    if (isKept) this.#signals.tell(signal);
    return isKept;
  }
}
