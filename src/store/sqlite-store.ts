import type { DatabaseSync, SQLOutputValue } from "node:sqlite";
import type { Collection, Store, StoredActor } from "../../actors/runtime/ports.ts";
import type { Step } from "../../machines/actor-view.ts";
import { sqliteCollection } from "./sqlite-collection.ts";
import { Writer } from "./writer.ts";

type Row = Record<string, SQLOutputValue>;

const selectLiving = `SELECT actors.*, json, since, seq FROM states
  CROSS JOIN actors ON actors.id = actor JOIN labels ON labels.id = value ORDER BY actors.rowid`;
const selectEnded =
  "SELECT actors.*, json, end_since since, ended seq FROM actors JOIN labels ON labels.id = end_value";

const parse = <Value>(json: SQLOutputValue | undefined): Value => JSON.parse((json as string | null) ?? "null");
const stringify = (value: unknown): string | null => (value === null ? null : JSON.stringify(value));

/** Actors in the same states share one list of them. */
const knownStates = new WeakMap<readonly string[], string>();

function statesJson(states: readonly string[]): string {
  const known = knownStates.get(states);
  if (known) return known;
  const json = JSON.stringify(states);
  knownStates.set(states, json);
  return json;
}

export class SqliteStore implements Store {
  readonly #writer: Writer;
  readonly #journalRows: number;
  readonly #historyRows: number;
  #labels = new Map<string, number>();
  /** What the `actors` row of each living actor holds, so that a step which only changes state skips it. */
  readonly #written = new Map<string, StoredActor>();
  #trimmedAt = 0;

  constructor(
    database: DatabaseSync,
    { journalRows, historyRows = Infinity }: { journalRows: number; historyRows?: number },
  ) {
    // In KB. A larger cache would fill with journal pages that nobody reads again.
    database.exec("PRAGMA cache_size = -600");
    this.#writer = new Writer(database);
    this.#journalRows = journalRows;
    this.#historyRows = historyRows;
    this.#readLabels();
  }

  livingActors(): StoredActor[] {
    const actors = this.#actors(selectLiving);
    for (const actor of actors) this.#written.set(actor.id, actor);
    return actors;
  }

  endedActor(id: string): StoredActor | undefined {
    return this.#actors(`${selectEnded} WHERE actors.id = ?`, id)[0];
  }

  endedActors(limit: number, name?: string): StoredActor[] {
    return name === undefined
      ? this.#actors(`${selectEnded} WHERE ended > 0 AND position NOT NULL ORDER BY ended DESC LIMIT ?`, limit)
      : this.#actors(`${selectEnded} WHERE ended > 0 AND name = ? ORDER BY ended DESC LIMIT ?`, name, limit);
  }

  endedAfter(seq: number, limit: number): StoredActor[] {
    return this.#actors(`${selectEnded} WHERE ended > ? ORDER BY ended LIMIT ?`, seq, limit);
  }

  forget(id: string): void {
    this.#writer.write("DELETE FROM actors WHERE id = ?", id);
    this.#writer.write("DELETE FROM keys WHERE actor = ?", id);
  }

  keyHolder(key: string): string | undefined {
    return this.#writer.statement("SELECT actor FROM keys WHERE key = ?").get(key)?.actor as string | undefined;
  }

  takeKey(key: string, actor: string): void {
    this.#writer.write("INSERT INTO keys VALUES (?, ?)", key, actor);
  }

  releaseKey(key: string): void {
    this.#writer.write("DELETE FROM keys WHERE key = ?", key);
  }

  lastSeq(): number {
    return Number(this.#writer.statement("SELECT max(seq) seq FROM journal").get()?.seq ?? 0);
  }

  history(seq: number, limit: number): Step[] {
    const sql = `WITH RECURSIVE chain AS (
        SELECT * FROM journal WHERE seq = ?
        UNION ALL SELECT journal.* FROM journal JOIN chain ON journal.seq = chain.previous LIMIT ?)
      SELECT seq, previous, at, actor, event, s.json "from", t.json "to", e.json edges, refusal, detail, was FROM chain
      JOIN labels s ON s.id = source JOIN labels t ON t.id = target JOIN labels e ON e.id = chain.edges ORDER BY seq`;
    const toStep = (row: Row): Step => ({
      ...(row as unknown as Step),
      from: parse(row.from),
      to: parse(row.to),
      edges: parse(row.edges),
      refusal: parse(row.refusal),
      detail: parse(row.detail),
      was: parse(row.was),
    });
    return this.#writer.statement(sql).all(seq, limit).map(toStep);
  }

  collection<Value>(name: string): Collection<Value> {
    return sqliteCollection(this.#writer, name, this.#historyRows);
  }

  onWrite(listener: () => void): void {
    this.#writer.onWrite(listener);
  }

  mark(): void {
    this.#writer.mark();
  }

  keep(): void {
    this.#writer.unmark({ revert: false });
  }

  revert(): void {
    this.#writer.unmark({ revert: true });
  }

  commit(actors: readonly StoredActor[], steps: readonly Step[]): void {
    try {
      this.#writer.commit(() => {
        for (const actor of actors) this.#writeActor(actor);
        // Only now: deleted first, they could empty the last page, and SQLite would rewrite its neighbours.
        const first = steps[0]?.seq ?? 0;
        for (const { previous } of steps) {
          if (previous > 0 && previous < first) this.#writer.write("DELETE FROM states WHERE seq = ?", previous);
        }
        for (const step of steps) this.#writeStep(step);
        this.#trimJournal(steps.at(-1)?.seq ?? 0);
      });
    } catch (error) {
      this.#written.clear();
      this.#readLabels();
      throw error;
    }
  }

  #actors(sql: string, ...values: (string | number)[]): StoredActor[] {
    const toActor = (row: Row): StoredActor => ({
      id: row.id as string,
      chart: row.chart as string,
      name: row.name as string,
      value: row.json as string,
      context: parse(row.context),
      position: row.position as string | null,
      ended: row.ended !== 0,
      supervision: parse(row.supervision),
      createdAt: row.created_at as number,
      since: row.since as number,
      seq: row.seq as number,
    });
    return this.#writer
      .statement(sql)
      .all(...values)
      .map(toActor);
  }

  #writeActor(actor: StoredActor): void {
    const { id, chart, name, position, context, ended, supervision, createdAt, value, since, seq } = actor;
    const written = this.#written.get(id);
    if (!written || ended || written.context !== context || written.supervision !== supervision) {
      const sql = `INSERT INTO actors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name,
        position = excluded.position, context = excluded.context, supervision = excluded.supervision,
        ended = excluded.ended, end_value = excluded.end_value, end_since = excluded.end_since`;
      const json = [JSON.stringify(context), stringify(supervision)];
      const end = ended ? [seq, this.#label(value), since] : [0, null, null];
      this.#writer.write(sql, id, chart, name, position, ...json, createdAt, ...end);
      if (ended) this.#written.delete(id);
      else this.#written.set(id, actor);
    }
    if (!ended) this.#writer.write("INSERT INTO states VALUES (?, ?, ?, ?)", seq, id, this.#label(value), since);
  }

  #writeStep({ seq, previous, at, actor, event, from, to, edges, refusal, detail, was = null }: Step): void {
    this.#writer.write(
      "INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      seq,
      previous,
      at,
      actor,
      event,
      this.#label(statesJson(from)),
      this.#label(statesJson(to)),
      this.#label(JSON.stringify(edges)),
      stringify(refusal),
      stringify(detail),
      stringify(was),
    );
  }

  /** In slices, so that the bound costs one short delete now and then. */
  #trimJournal(seq: number): void {
    if (seq - this.#trimmedAt < Math.min(1000, this.#journalRows / 10)) return;
    const slice = [Math.max(1, this.#trimmedAt - this.#journalRows), seq - this.#journalRows];
    this.#trimmedAt = seq;
    this.#writer.write("DELETE FROM journal WHERE seq <= ?", seq - this.#journalRows);
    // An ended actor goes with its last row, unless it had a position or can still be found by a key.
    const sql = `DELETE FROM actors WHERE ended BETWEEN ? AND ? AND position IS NULL
      AND NOT EXISTS (SELECT 1 FROM keys WHERE actor = id)`;
    this.#writer.write(sql, ...slice);
  }

  #label(json: string): number {
    const known = this.#labels.get(json);
    if (known) return known;
    const id = this.#labels.size + 1;
    this.#writer.write("INSERT INTO labels VALUES (?, ?)", id, json);
    this.#labels.set(json, id);
    return id;
  }

  #readLabels(): void {
    const rows = this.#writer.statement("SELECT id, json FROM labels").all();
    this.#labels = new Map(rows.map((row) => [row.json as string, row.id as number]));
  }
}
