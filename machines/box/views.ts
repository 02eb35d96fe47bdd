export const unitOutcomes = ["done", "stopped", "failed", "refused"] as const;
export type UnitOutcome = (typeof unitOutcomes)[number];

/** `sent` and `fetching` are known only to its controller. `asking` has an item in somebody's queue. */
export const unitStates = [
  ...["sent", "queued", "starting", "working", "asking", "paused", "finishing", "unpushed", "fetching"],
  ...unitOutcomes,
] as const;
export type UnitState = (typeof unitStates)[number];

export const hasEnded = (state: UnitState): state is UnitOutcome => unitOutcomes.some((outcome) => outcome === state);

/** One dispatched piece of work, as its box, its controller or an admin knows it. */
export interface UnitView {
  id: string;
  label: string;
  team: string;
  box: { device: string; name: string };
  controller: { device: string; name: string };
  state: UnitState;
  /** The commit that it started from. */
  base: string;
  branch: string;
  /** The commit at which git found its branch on the remote. Null while nothing is pushed. */
  head: string | null;
  /** Why it was refused, stopped or failed. */
  reason: string | null;
  since: number;
}

/** What a box advertises to one member of its team. */
export interface BoxView {
  slots: number;
  /** None while it is paused. */
  free: number;
  paused: boolean;
  queued: number;
  /** The last minute's load average, for each core. */
  load: number;
  /** Whether its policy lets that member dispatch. */
  mayDispatch: boolean;
  /** What is wrong with its policy. */
  fault: string | null;
}

/** What a controller asks of a box. Both folders are relative: to the team's project, and to that repository. */
export interface Order {
  id: string;
  label: string;
  repository: string;
  folder: string;
  base: string;
}

/** Both ends work it out, so no branch name ever crosses the link. */
export function branchOf({ id, label }: Pick<Order, "id" | "label">): string {
  const words = label.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `unit/${[...words.join("-").slice(0, 32).split("-").filter(Boolean), id.slice(2)].join("-")}`;
}
