import { type Amounts, addTo, nothing, sum } from "./amounts.ts";

export const costGroupings = ["agent", "task", "tab", "workspace", "day", "model"] as const;
export type CostGrouping = (typeof costGroupings)[number];

/** Whom spend is booked to. A tower's runs are booked to the tower. */
export interface Spender {
  agent: string;
  name: string;
  parent: string | null;
  /** The launchers above its parent, where another package lets a subagent start its own. */
  forebears?: string[];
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

function labelOf({ name, task, parent }: Booking, by: CostGrouping, key: string, before = key || "(none)"): string {
  if (by === "agent") return name;
  if (by === "task") return `${name}: ${task ?? "(no task)"}`;
  return by === "tab" && key && !parent ? `${key} (${name})` : before;
}

/** What is asked of the ledger. With `agent`, only that one and its subagents count. */
export interface CostQuestion {
  by: CostGrouping;
  since: number;
  agent?: string | undefined;
}

export const worksFor = ({ agent, parent, forebears = [] }: Spender, id: string): boolean =>
  agent === id || parent === id || forebears.includes(id);

export const concerns = ({ agent }: CostQuestion, spender: Spender): boolean => !agent || worksFor(spender, agent);

/** Adds a booking to the fewest that give the same report by this grouping, labels included. */
export function condense(sums: Map<string, Booking>, booking: Booking, by: CostGrouping): void {
  const key = `${booking.parent ? "child" : "own"}/${keyOf(booking, by)}`;
  const earlier = sums.get(key);
  const merged = { ...booking };
  if (earlier) addTo(merged, earlier);
  sums.delete(key);
  sums.set(key, merged);
}

/** A row's label is from its newest booking. */
export function costReport(bookings: Iterable<Booking>, by: CostGrouping, since: number): CostReport {
  const byKey = new Map<string, CostRow>();
  for (const booking of bookings) {
    const key = keyOf(booking, by);
    const row = byKey.get(key) ?? { key, label: labelOf(booking, by, key), ...nothing };
    row.label = labelOf(booking, by, key, row.label);
    addTo(row, booking);
    byKey.set(key, row);
  }
  const rows = [...byKey.values()].sort((a, b) =>
    by === "day" ? a.key.localeCompare(b.key) : b.cost - a.cost || b.tokens - a.tokens,
  );
  return { by, since, rows, total: sum(rows) };
}
