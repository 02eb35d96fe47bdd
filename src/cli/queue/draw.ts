import { stripVTControlCharacters } from "node:util";
import { age, workspaceName } from "../../protocol/glance.ts";
import { idleLine, itemBody, itemKinds, type QueueItem } from "../../protocol/queue-view.ts";
import { fit, paint, plain, wrapped } from "../screen.ts";
import { idleRow, type Selection } from "./selection.ts";

const kindPaints = {
  permission: paint.yellow,
  plan: paint.cyan,
  question: paint.cyan,
  failed: paint.red,
  idle: paint.dim,
};

export function headline({ blocking, idle, hidden, auto }: Selection): string {
  const kinds = itemKinds.flatMap((kind) => {
    const count = blocking.filter((item) => item.kind === kind).length;
    return count > 0 ? `${count} ${kind}` : [];
  });
  return [
    blocking.length > 0 ? `${paint.bold(`${blocking.length} waiting`)} (${kinds.join(", ")})` : "nobody is stuck",
    idle.length > 0 && `${idle.length} idle`,
    hidden.length > 0 && `${hidden.length} ${auto?.on ? "parked" : "skipped"}`,
    auto?.on && paint.yellow("auto mode is on"),
  ]
    .filter(Boolean)
    .join(" · ");
}

function itemRow({ kind, name, since, text, behind, place }: QueueItem): string {
  const notes = `${place === "listed" ? "" : `(${place}) `}${behind > 0 ? `(+${behind} behind) ` : ""}`;
  const words = plain(text.slice(0, 400));
  return `${kindPaints[kind](kind.padEnd(10))} ${age(since).padStart(4)}  ${fit(plain(name), 16)}  ${notes}${words}`;
}

/** A window of the rows around the selected one. */
export function listLines(selection: Selection, height: number, width: number): string[] {
  const rows = selection.rows();
  const selected = rows.findIndex((row) => (row === idleRow ? row : row.id) === selection.row);
  const first = Math.max(0, Math.min(selected - Math.floor(height / 2), rows.length - height));
  const lines = rows.slice(first, first + height).map((row, index) => {
    const words =
      row === idleRow ? `${selection.unfolded ? "▾" : "▸"} ${plain(idleLine(selection.idle))}` : itemRow(row);
    return first + index === selected
      ? paint.inverse(fit(`> ${stripVTControlCharacters(words)}`, width))
      : `  ${words}`;
  });
  const place = rows.length > height ? ` ${selected + 1} of ${rows.length} ` : "";
  return [...lines, ...Array(height - lines.length).fill(""), paint.dim(`──${place}`.padEnd(width, "─"))];
}

export function detailLines(item: QueueItem, excerpt: string, width: number): string[] {
  const where = item.workspace ? ` in ${workspaceName(item.workspace)}` : "";
  return [
    `${paint.bold(plain(item.name))}${plain(where)}  ${paint.dim(item.id)}`,
    "",
    ...wrapped(itemBody(item), width),
    ...(excerpt ? ["", paint.dim("── before this"), ...wrapped(excerpt, width).map(paint.dim)] : []),
  ];
}

/** A permission's own options stand for both. */
export const offersVerdict = ({ kind, takes }: QueueItem, verdict: "allow" | "deny"): boolean =>
  takes.includes(verdict) || (kind === "permission" && takes.includes("pick"));

/** Only the keys that would do something now. */
export function keyLine({ item, row, unfolded, hidden, showsHidden }: Selection): string {
  const takes = item?.takes ?? [];
  const needsEnter = item?.questions.some(({ multiple }) => multiple);
  return [
    item && offersVerdict(item, "allow") && "a allow",
    item && offersVerdict(item, "deny") && "d deny",
    takes.includes("edit") && "e edit",
    takes.includes("pick") && (needsEnter ? "1-9 pick · enter done" : "1-9 pick"),
    (takes.includes("reply") || takes.includes("pick")) && "r reply",
    row === idleRow && `enter ${unfolded ? "fold" : "unfold"} · x dismiss all`,
    item?.dismissable && "x dismiss",
    item && "s skip · o open pane",
    row && "n next",
    hidden.length > 0 && `h ${showsHidden ? "hide" : "show"} hidden`,
    "q quit",
  ]
    .filter(Boolean)
    .join(" · ");
}
