import { oneLine } from "../../machines/one-line.ts";
import { isBlocking, type QueueItem } from "../../machines/queue/item.ts";
import { idleLine, itemBody } from "../../machines/queue/words.ts";
import type { ItemDetails } from "../protocol/commands/queue.ts";
import { age } from "../protocol/glance.ts";
import { table } from "../server/words.ts";

function row({ id, kind, place, name, since, text, asker }: QueueItem): string[] {
  const words = `${asker === "inPane" ? "(answer in its pane) " : ""}${oneLine(text, 80)}`;
  return [id, place === "listed" ? kind : `${kind} (${place})`, name, age(since), words];
}

/** Unless `all`, idle items fold into one line, and hidden ones are only counted. */
export function queueText(items: readonly QueueItem[], view: { all: boolean; hidden: number; auto: boolean }): string {
  const rows = view.all ? items : items.filter(isBlocking);
  const idle = items.slice(rows.length);
  return [
    rows.length > 0 ? table([["ID", "KIND", "WHO", "FOR", "WHAT"], ...rows.map(row)]) : "Nobody is stuck.",
    idle.length > 0 && `${idleLine(idle)} (sb queue --all)`,
    view.auto && "Auto mode is on.",
    view.hidden > 0 && `${view.hidden} ${view.auto ? "parked" : "skipped"} (sb queue --all)`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function detailsText(item: ItemDetails): string {
  const { id, kind, name, since, excerpt, takes } = item;
  return [
    `${id}: ${kind} from ${name}, for ${age(since)}`,
    itemBody(item),
    takes.length > 0 && `It takes: ${takes.join(", ")}`,
    excerpt && `Before this:\n${excerpt}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
