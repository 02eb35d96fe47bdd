import type { PresenceEvent, Report } from "../agent.ts";
import type { JobFailed, ProcessId, RuntimeEffect } from "../chart.ts";
import type { PaneRef } from "../hosts/pane.ts";
import type { SubagentKind } from "./kind.ts";

export interface Worktree {
  /** The checkout that it was made from. */
  repository: string;
  path: string;
  branch: string;
  /** The commit that the branch started at. */
  base: string;
}

export interface WorkState {
  head: string;
  commits: number;
  /** As `git status --short` lists them, cut to a few. */
  uncommitted: string[];
  /** The branch or commit that the worktree is on, if the child has left its own branch. */
  strayedTo?: string;
}

export type Outcome = "done" | "failed" | "died" | "interrupted";

export interface SubagentInput {
  id: string;
  name: string;
  kind: SubagentKind;
  role: string | null;
  parent: string;
  workspace: string;
  tab: string;
  /** The first line of the task. The whole of it is a message in the inbox. */
  task: string;
  cwd: string;
  model: string | null;
  /** The launcher's answer to pi's folder-trust question, where that covers this folder. */
  trusted: boolean | null;
  worktree: Worktree | null;
  transcript: string;
}

export interface SubagentContext extends SubagentInput {
  /** Counts its processes, so that a late word from an earlier one is ignored. */
  run: number;
  process: ProcessId | null;
  pane: PaneRef | null;
  /** It was cut off, and has had the one resume that it gets unasked. */
  revived: boolean;
  outcome: Outcome | null;
  reason: string | null;
  work: WorkState | null;
}

export type SubagentEvent =
  | PresenceEvent
  | JobFailed
  | { type: "admit"; facts: { running: number; limit: number } }
  | { type: "prepared"; run: number }
  | { type: "started"; run: number; process: ProcessId }
  | { type: "connected"; run: number; process: ProcessId }
  | { type: "startTimedOut" }
  | ({ type: "report"; facts: { unread: boolean } } & Report)
  | { type: "interrupt"; by?: "launcher" | "quit" | "stop" }
  | { type: "seated"; pane: PaneRef }
  | { type: "moved"; workspace: string; tab: string }
  /** `cutOff`: its launcher or its host went with it. */
  | { type: "collected"; work: WorkState | null; cutOff?: boolean }
  | { type: "delivered" }
  | { type: "resume" };

export type SubagentEffect =
  | RuntimeEffect
  | { type: "worktree.prepare" }
  | { type: "task.continue" }
  | { type: "pi.start" }
  | { type: "work.collect" }
  | { type: "pane.close"; pane: PaneRef | null }
  | { type: "result.send" };
