import type { ActorView, Step } from "../../machines/actor-view.ts";
import { age, lastPart } from "../protocol/glance.ts";

export { timeOfDay } from "../../machines/words.ts";

/** A longer cell sticks out, so that it does not make every row as long. */
const widestColumn = 200;

/** Rows in aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(Math.min(widths[column] ?? 0, widestColumn)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** The states that say something: not the role, which has its own column, nor the usual ones. */
export function stateWords({ states, health }: ActorView): string {
  const telling = states.filter(
    (path) => !path.startsWith("role.") && !/\.(online|unplanned|flowing|unset)$/.test(path),
  );
  return [...(health === "ok" ? [] : [health.toUpperCase()]), ...telling.map(lastPart)].join(", ");
}

export const positionWords = ({ position, kind, chart }: ActorView): string =>
  `${position ?? chart}${kind ? ` (${kind})` : ""}`;

/** Children stand under their parents. */
export function actorTable(views: readonly ActorView[]): string {
  const ids = new Set(views.map(({ id }) => id));
  const byParent = Map.groupBy(views, ({ parent }) => (parent && ids.has(parent) ? parent : null));
  const rows = (parent: string | null, indent: string): string[][] =>
    (byParent.get(parent) ?? []).flatMap((view) => [
      [indent + view.name, view.id, positionWords(view), stateWords(view), age(view.since), view.task ?? ""],
      ...rows(view.id, `${indent}  `),
    ]);
  return table([["NAME", "ID", "POSITION", "STATE", "FOR", "TASK"], ...rows(null, "")]);
}

export function stepWords({ event, from, to, refusal, detail }: Step): string[] {
  const [left, entered] = [from.filter((path) => !to.includes(path)), to.filter((path) => !from.includes(path))];
  const moved = entered.length > 0 ? `${left.map(lastPart).join(", ")} → ${entered.map(lastPart).join(", ")}` : "";
  const about = typeof detail?.name === "string" ? ` ${detail.name}` : "";
  return [event + about, refusal ? `refused: ${refusal.reason}` : String(detail?.error ?? moved).trim()];
}
