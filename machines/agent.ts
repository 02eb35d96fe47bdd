import type { Position, ProcessId } from "./chart.ts";
import type { Delivery } from "./message.ts";

/** `fresh` is a process that has not had a run yet; the last three say how its latest run settled. */
export const activities = ["fresh", "working", "idle", "failed", "interrupted"] as const;
export type Activity = (typeof activities)[number];

/** An agent's whole state, not a change: a report that is lost or repeated does no harm. */
export interface Report {
  activity: Activity;
  /** The title of the dialog that it shows. */
  dialog: string | null;
}

/** What every chart with a process hears from the runtime. */
export type PresenceEvent = { type: "disconnected" } | { type: "died"; pid: number };

/** What the server makes of a pi: the extension applies it and decides nothing. */
export interface Profile {
  name: string;
  /** Chooses Straw Boss's own tools. Null for a session that has left the net. */
  position: Position | null;
  /** Static text for the system prompt. */
  prompt: string;
  /** When set, the only other tools that it may call. */
  allowedTools: readonly string[] | null;
  footer: string;
  /** The boss pressed Escape there, so only the boss's words wake it. */
  interrupted: boolean;
}

/** What the server pushes to an agent, by topic. A subject adds its own by augmenting this interface. */
export interface Pushes {
  profile: Profile;
  messages: Delivery[];
  abort: null;
  /** Whether somebody watches its transcript, and so wants its text as it streams. */
  watched: boolean;
}

export const processKey = ({ pid, start }: ProcessId): string => `process:${pid}:${start}`;
