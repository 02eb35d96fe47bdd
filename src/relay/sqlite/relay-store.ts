import { EventEmitter } from "node:events";
import type { RelayStore, Signal, TeamStore } from "../store.ts";
import { RelayDatabase } from "./database.ts";
import { SqliteTeamStore } from "./team-store.ts";

/** The store of a single relay process. */
export class SqliteRelayStore implements RelayStore {
  readonly id: string;
  readonly #database: RelayDatabase;
  readonly #signals = new EventEmitter();

  constructor(folder: string) {
    this.#database = new RelayDatabase(folder);
    this.id = this.#database.rows("SELECT id FROM store")[0]?.id as string;
  }

  addToken(tokenHash: string): Promise<void> {
    return this.#database.durably(() => this.#database.write("INSERT INTO tokens VALUES (?)", tokenHash));
  }

  open(team: string, listener: (signal: Signal) => void): TeamStore {
    this.#signals.on(team, listener);
    return new SqliteTeamStore(team, this.#database, {
      tell: (signal) => this.#signals.emit(team, signal),
      stop: () => this.#signals.off(team, listener),
    });
  }

  /** Its shouts never leave the process, so none is lost. */
  onBreak(): void {}

  sweep(now: number): Promise<void> {
    return this.#database.durably(() => {
      for (const table of ["mail", "invites"]) this.#database.write(`DELETE FROM ${table} WHERE expires_at <= ?`, now);
    });
  }

  ping(): Promise<void> {
    return this.#database.durably(() => this.#database.write("UPDATE store SET pulses = pulses + 1"));
  }

  async close(): Promise<void> {
    this.#database.close();
  }
}
