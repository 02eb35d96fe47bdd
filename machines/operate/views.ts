import type { ActorView } from "../actor-view.ts";

/** The charts whose actors a box shows: its positions, their runs, and what holds them up. */
export const shownCharts = ["session", "subagent", "guest", "tower", "run", "stall", "limit", "slot"] as const;

/** The id of a box's actor on a controller. */
export const remoteId = ({ team, device }: { team: string; device: string }): string => `box-${team}-${device}`;

/** A box, as a controller lists it. */
export interface OperatedBox {
  team: string;
  device: string;
  name: string;
  /** Why it cannot be operated now. */
  refusal: string | null;
  actors: ActorView[];
}

/** Who did what to whom on a box. It never holds what was typed or shown. */
export interface AuditEntry {
  at: number;
  session: string;
  team: string;
  device: string;
  /** The device's name. */
  name: string;
  /** `open`, `end`, or a command's name. */
  act: string;
  /** An actor's id. */
  target: string | null;
  /** `allowed`, `refused: <code>`, or how the session ended. */
  outcome: string;
}
