import type { PresenceEvent, Report } from "../agent.ts";
import type { ProcessId, RuntimeEffect } from "../chart.ts";
import type { PaneRef } from "../hosts/pane.ts";
import type { SubagentKind } from "../subagent/kind.ts";
import type { Plan, Todo, TodoChange } from "./todos.ts";

export const duties = ["coordinator", "integrator", "standing"] as const;
export type Duty = (typeof duties)[number];

export interface Seat {
  workspace: string;
  tab: string;
  pane: PaneRef | null;
}

/** Where a session runs and what it is bound to. Every connection states it afresh. */
export interface Binding extends Seat {
  sessionId: string;
  transcript: string | null;
  cwd: string;
  /** The main checkout of its repository, else its folder. */
  project: string;
  process: ProcessId | null;
  /** Other sessions live in the same process, so the process does not identify this one. */
  sharesProcess: boolean;
}

export interface SessionInput extends Binding {
  id: string;
  name: string;
  program: "pi" | "claude";
}

export interface SessionContext extends SessionInput, Plan {
  /** Subagents that have not ended. */
  children: number;
  dialog: string | null;
  dutyReason: string | null;
  /** Only Claude Code has one, which no connection reaches while it works. */
  turn?: {
    /** Claude Code's id for the prompt that began it. */
    prompt: string | null;
    /** The boss has stopped it, so it ends at its next hook. */
    isStopped: boolean;
  };
  /** How many of Claude Code's `children` only wait for their time of day. */
  crons?: number;
}

/** Names of the other living sessions that hold what this one might want. */
export interface Rivals {
  tabMain: string | null;
  integrator: string | null;
}

export interface DispatchFacts {
  planFirst: boolean;
  todos: readonly Todo[];
  /** Its own subagent of that name, if it has one. */
  namesake: "living" | "ended" | null;
}

export type SessionEvent =
  | PresenceEvent
  | { type: "connected"; binding: Binding; newConversation: boolean; facts: Rivals }
  | ({ type: "moved"; facts: Rivals } & Seat)
  | { type: "close"; stash: boolean }
  | { type: "quit" | "leave" | "join" | "switched" | "displaced" | "demote" | "interrupt" | "drop" }
  | ({ type: "report" } & Report)
  | { type: "promote"; by: "tool" | "dispatch" | "boss" | "tower"; facts: Rivals }
  | { type: "duty"; duty: Duty; reason: string | null; facts: Rivals }
  | { type: "rename"; name: string; facts: { taken: boolean } }
  | { type: "todo"; change: TodoChange }
  | { type: "dispatch"; name: string; kind: SubagentKind; facts: DispatchFacts }
  | { type: "children"; count: number; crons?: number }
  | { type: "prompt" | "promptTakenBack"; prompt: string | null }
  | { type: "result"; name: string; outcome: string };

export type SessionEffect = RuntimeEffect | { type: "children.interrupt" } | { type: "turn.abort" };
