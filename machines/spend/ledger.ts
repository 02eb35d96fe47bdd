import { type Amounts, sum } from "./amounts.ts";

export const costGroupings = ["agent", "task", "tab", "workspace", "day", "model"] as const;
export type CostGrouping = (typeof costGroupings)[number];

/** Whom spend is booked to. A tower's runs are booked to the tower. */
export interface Spender {
  agent: string;
  name: string;
  parent: string | null;
  task: string | null;
  tab: string | null;
  workspace: string | null;
  /** The net started it, and no human did. */
  launched: boolean;
}

/** One model call, as a session file has it. */
export interface Charge extends Amounts {
  at: number;
  model: string;
}

export interface Booking extends Spender, Amounts {
  day: string;
  model: string;
}

export interface CostRow extends Amounts {
  key: string;
  label: string;
}

export interface CostReport {
  by: CostGrouping;
  since: number;
  /** Days in order; anything else, the dearest first. */
  rows: CostRow[];
  total: Amounts;
}

const keyOf = (booking: Booking, by: CostGrouping): string =>
  by === "task" ? `${booking.agent}/${booking.task ?? ""}` : (booking[by] ?? "");

function labelOf(bookings: readonly Booking[], by: CostGrouping, key: string): string {
  const { name, task } = bookings.at(-1) as Booking;
  if (by === "agent") return name;
  if (by === "task") return `${name}: ${task ?? "(no task)"}`;
  const lead = by === "tab" && key && bookings.findLast(({ parent }) => !parent);
  return lead ? `${key} (${lead.name})` : key || "(none)";
}

export function costReport(bookings: readonly Booking[], by: CostGrouping, since: number): CostReport {
  const rows = [...Map.groupBy(bookings, (booking) => keyOf(booking, by))]
    .map(([key, own]) => ({ key, label: labelOf(own, by, key), ...sum(own) }))
    .sort((a, b) => (by === "day" ? a.key.localeCompare(b.key) : b.cost - a.cost || b.tokens - a.tokens));
  return { by, since, rows, total: sum(rows) };
}
