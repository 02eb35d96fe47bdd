import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";

/** One open transaction with nested savepoints. Each begins at the first write inside it, so reads cost none. */
export class Writer {
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #listener: () => void = () => {};
  #begun = false;
  #marked = 0;
  #opened = 0;
  /** A full disk makes SQLite roll back by itself. The rest of that batch must then fail as well. */
  #lost: unknown;

  constructor(database: DatabaseSync) {
    this.#database = database;
  }

  statement(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  onWrite(listener: () => void): void {
    this.#listener = listener;
  }

  write(sql: string, ...values: SQLInputValue[]): void {
    if (this.#lost) throw this.#lost;
    if (!this.#begun) {
      this.statement("BEGIN IMMEDIATE").run();
      this.#begun = true;
      this.#listener();
    }
    for (; this.#opened < this.#marked; this.#opened++) this.statement("SAVEPOINT work").run();
    try {
      this.statement(sql).run(...values);
    } catch (error) {
      if (!this.#database.isTransaction) this.#lost = error;
      throw error;
    }
  }

  mark(): void {
    this.#marked++;
  }

  unmark({ revert }: { revert: boolean }): void {
    if (this.#opened === this.#marked--) {
      this.#opened--;
      if (this.#lost) return;
      if (revert) this.statement("ROLLBACK TO work").run();
      this.statement("RELEASE work").run();
    }
  }

  commit(lastWrites: () => void): void {
    try {
      if (this.#lost) throw this.#lost;
      lastWrites();
      if (this.#begun) this.statement("COMMIT").run();
    } finally {
      this.#begun = false;
      this.#lost = undefined;
      if (this.#database.isTransaction) this.statement("ROLLBACK").run();
    }
  }
}
