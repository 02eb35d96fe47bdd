import type { Description } from "./chart.ts";
import type { Was } from "./context-change.ts";

export type Health = "ok" | "restarting" | "held";

/** An actor as the CLI, the tools and the page see it. */
export interface ActorView extends Omit<Description, "process"> {
  id: string;
  chart: string;
  pid: number | null;
  /** The active leaf state paths. */
  states: readonly string[];
  ended: boolean;
  health: Health;
  createdAt: number;
  /** When `states` last changed. */
  since: number;
  /** Its newest journal row. */
  seq: number;
  /** For an actor of a box that this computer operates. Its id ends in `@` and that device's. */
  box?: { device: string; name: string };
}

/** One journal row: an event that an actor took, refused or crashed on. */
export interface Step {
  seq: number;
  /** The same actor's row before this one, or 0. */
  previous: number;
  at: number;
  actor: string;
  event: string;
  from: readonly string[];
  to: readonly string[];
  /** Ids of the transitions taken, as in the chart's outline. */
  edges: readonly string[];
  refusal: { code: string; reason: string } | null;
  /** The event's payload, without its facts. */
  detail: Record<string, unknown> | null;
  /** What the context was before, if this step changed it. */
  was?: Was | null;
}
