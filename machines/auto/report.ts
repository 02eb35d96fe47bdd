import type { ItemKind } from "../queue/item.ts";

export interface ReportedCar {
  at: number;
  workspace: string;
  branch: string;
  reason: string | null;
}

export interface ReportedItem {
  at: number;
  id: string;
  /** The asker's. */
  name: string;
  kind: ItemKind;
  text: string;
}

export interface Decision extends ReportedItem {
  answer: string;
  /** The words of the tower's memory that cover it. */
  basis: string;
}

/** What happened while the boss was away. */
export interface Report {
  since: number;
  landed: ReportedCar[];
  dropped: ReportedCar[];
  /** Blocking items that are open now, however old. */
  parked: ReportedItem[];
  refused: ReportedItem[];
  decided: Decision[];
  /** In US dollars. */
  cost: number;
}
