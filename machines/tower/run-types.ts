import type { PresenceEvent, Report } from "../agent.ts";
import type { JobFailed, ProcessId, RuntimeEffect } from "../chart.ts";

export type RunKind = "event" | "conversation" | "ally";

/** `interrupted` is nobody's fault: the net stopped, or the computer slept. `stopped` is the boss's doing. */
export type RunOutcome = "done" | "idled" | "failed" | "interrupted" | "stopped";

/** What a run is for. A spare has none yet. */
export interface Assignment {
  kind: RunKind;
  desk: string;
  deskName: string;
  /** Null for the head. */
  workspace: string | null;
  cwd: string;
  transcript: string;
  /** Those of pi's own tools that it may call. */
  tools: readonly string[];
  maxTurns: number;
  maxMinutes: number;
  /** The ids of the boss's messages that it acts on. Without one it cannot carry the boss's authority. */
  boss: readonly string[];
  /** The teammate whose request it acts on. */
  peer: string | null;
  /** For the feature that asked for the run. */
  subject: string | null;
}

/** What a pi cannot change once it has started. */
export interface RunInput {
  model: string | null;
  args: readonly string[];
  /** For a spare: a digest of all that, and of the variables that Node reads only at its start. */
  fit: string | null;
}

export interface RunContext extends RunInput, Partial<Omit<Assignment, "boss" | "peer">> {
  boss: readonly string[];
  peer: string | null;
  process: ProcessId | null;
  turns: number;
  /** Counted in ticks, so that a sleep of any length is one. */
  minutes: number;
  tickedAt: number;
  slept: boolean;
  outcome: RunOutcome | null;
  reason: string | null;
}

/** A pi says in its hello which session it is in: a spare's first, a spare's second, or its run's. */
export const stages = { spare: 0, rehearsed: 1, assigned: 2 } as const;

export type RunEvent =
  | PresenceEvent
  | JobFailed
  | { type: "assign"; assignment: Assignment }
  | { type: "admit"; facts: { running: number; limit: number } }
  | { type: "started"; process: ProcessId }
  | { type: "connected"; run: number; process: ProcessId; facts: { now: number } }
  | ({ type: "report"; facts: { now: number; unread: boolean; owes: boolean } } & Report)
  | { type: "done"; wakeAfter: number | null; facts: { owed: readonly string[] } }
  | { type: "readMemory" | "proposeMemory" }
  | { type: "dispatch"; facts: { isUnattended: boolean } }
  | { type: "tick"; facts: { now: number; held: boolean } }
  | { type: "interrupt"; by?: "stop" }
  | { type: "standBy" | "turn" | "collected" };

export type RunEffect =
  | RuntimeEffect
  | { type: "pi.start" }
  | { type: "pi.wake" }
  | { type: "pi.end" }
  | { type: "brief.send" }
  | { type: "nudge.send" }
  | { type: "tick.arm" }
  | { type: "work.settle" };
