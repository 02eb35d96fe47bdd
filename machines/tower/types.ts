import type { RuntimeEffect } from "../chart.ts";

export const callReasons = ["blocked", "shared", "milestone"] as const;

export const maxSelfWakes = 6;

/** A desk is a tower or the head tower: an address with an inbox, for which a model works only during a run. */
export interface DeskInput {
  name: string;
  /** Null for the head. */
  workspace: string | null;
}

export interface DeskContext extends DeskInput {
  run: string | null;
  /** The session file of its latest run. */
  transcript: string | null;
  /** Counts the conversations with the boss; `new` starts the next. */
  conversation: number;
  /** Alarms since the last event of any other kind. */
  selfWakes: number;
  parked: number;
  failure: string | null;
}

/** What is known of a message besides its kind. */
export interface MessageFacts {
  /** Its sender asks for a run or for a reply, or it is too much to go along with a later run. */
  wakes: boolean;
  /** From a main that the tower opened, or handed something. */
  awaited: boolean;
  /** For a `shared` call: what the claims say. */
  claims: "clear" | "clash" | "unknown";
  everyMilestone: boolean;
  fitsDigest: boolean;
}

export type DeskEvent =
  | { type: "message"; id: string; kind: string; from: string; facts: MessageFacts }
  | { type: "admit"; run: string; transcript: string; facts: { running: number; limit: number } }
  | { type: "done"; wakeAfter: number | null }
  | { type: "runEnded"; outcome: string; facts: { eventsWait: boolean } }
  | { type: "park"; count: number; reason: string }
  | { type: "sent"; to: string; kind: string }
  | { type: "handed"; open: number }
  | { type: "gather" | "alarm" | "interrupt" | "redeliver" | "drop" | "new" | "close" | "open" };

export type DeskEffect =
  | RuntimeEffect
  | { type: "message.wake"; id: string }
  | { type: "message.record"; id: string }
  | { type: "alarm.ring" }
  | { type: "pane.open" }
  | { type: "answers.gather" }
  | { type: "run.request" }
  | { type: "run.stop" }
  | { type: "parked.return" }
  | { type: "parked.drop" };
