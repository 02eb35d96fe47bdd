import type { Collection } from "../../actors/runtime/ports.ts";
import type { Writer } from "./writer.ts";

export function sqliteCollection<Value>(writer: Writer, name: string, historyRows: number): Collection<Value> {
  const newestFirst = (limit: number, scope: string | undefined): Value[] => {
    const [filter, values] = scope === undefined ? ["", [name]] : ["AND scope = ?", [name, scope]];
    return writer
      .statement(`SELECT json FROM documents WHERE collection = ? ${filter} ORDER BY place DESC LIMIT ?`)
      .all(...values, limit)
      .map((row) => JSON.parse(row.json as string));
  };
  return {
    historyRows,
    get(key) {
      const row = writer.statement("SELECT json FROM documents WHERE collection = ? AND key = ?").get(name, key);
      return row && JSON.parse(row.json as string);
    },
    put(key, value, scope = "") {
      const sql = `INSERT INTO documents (collection, key, scope, json) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET scope = excluded.scope, json = excluded.json`;
      writer.write(sql, name, key, scope, JSON.stringify(value));
    },
    delete: (key) => writer.write("DELETE FROM documents WHERE collection = ? AND key = ?", name, key),
    list: (scope) => newestFirst(-1, scope).reverse(),
    latest: (limit, scope) => newestFirst(limit, scope).reverse(),
    count: (scope) =>
      Number(
        writer.statement("SELECT count(*) n FROM documents WHERE collection = ? AND scope = ?").get(name, scope)?.n,
      ),
    trim(keep) {
      const sql = `DELETE FROM documents WHERE collection = ? AND place <=
        (SELECT place FROM documents WHERE collection = ? ORDER BY place DESC LIMIT 1 OFFSET ?)`;
      writer.write(sql, name, name, keep);
    },
  };
}
