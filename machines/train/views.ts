import type { CheckOutcome, DropCause, Hold } from "./types.ts";

export type CarState = "waiting" | "riding" | "landed" | "dropped" | "withdrawn";

export interface CarView {
  id: string;
  repository: string;
  branch: string;
  head: string;
  state: CarState;
  /** Why it was dropped or withdrawn, or what it waits for. */
  reason: string | null;
  cause: DropCause | null;
  held: boolean;
  alone: boolean;
  /** Ids of the cars that must land first. */
  after: readonly string[];
  /** The agent's id; null for the boss. */
  author: string | null;
  note: string | null;
  train: string | null;
  /** The commit that brought it to the base. */
  commit: string | null;
  /** The path of the log of the check that it failed. */
  log: string | null;
  addedAt: number;
  /** When it entered its state. */
  since: number;
}

/** One run of the check. The checks of one round ran side by side. */
export interface CheckView {
  id: string;
  train: string;
  round: number;
  slot: number;
  commit: string;
  /** The branches merged into the base for it, in order. None for the base alone. */
  branches: readonly string[];
  outcome: CheckOutcome | "running" | "cancelled";
  detail: string;
  log: string;
  startedAt: number;
  endedAt: number | null;
}

export interface TrainView {
  id: string;
  name: string;
  /** Its state's path, such as `departed.checking`. */
  state: string;
  ended: boolean;
  /** One line on what it is doing, or how it ended. */
  summary: string;
  hold: Hold | null;
  /** Branches: still aboard, in order; landed; dropped. */
  aboard: readonly string[];
  landed: readonly string[];
  dropped: readonly string[];
  /** The branches aboard among which a red check has placed a culprit. */
  suspects: readonly string[];
  rounds: number;
  checks: readonly CheckView[];
  pullRequest: string | null;
  since: number;
}

export interface LineView {
  repository: string;
  workspace: string;
  base: string;
  check: string;
  slots: number;
  /** The learnt share of cars that fail their check. */
  failureRate: number;
  flakes: number;
}

export interface TrainStatus extends LineView {
  /** Every undecided car, and each other branch's latest, oldest first. */
  cars: CarView[];
  /** The trains that have not ended, and the last that has, oldest first. */
  trains: TrainView[];
}

export interface Departure {
  /** The cars that were sent off. */
  waiting: number;
  /** A held train tries again. */
  retried: boolean;
}
