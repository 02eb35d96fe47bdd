import type { AnyStateMachine, EventObject } from "xstate";

export type Position = "member" | "main" | "subagent" | "tower" | "head" | "train";

/** A pid alone is reused by the system; with its start time it names one process. */
export interface ProcessId {
  pid: number;
  start: string;
}

export interface ChartState<Context> {
  readonly id: string;
  readonly context: Context;
  /** Every active state path, ancestors included: `role`, `role.main`, `role.main.coordinator`. */
  readonly active: ReadonlySet<string>;
  readonly tags: ReadonlySet<string>;
}

/** Why an actor waits for the boss. Each option names one of its chart's `bossEvents`. */
export interface Attention {
  kind: "permission" | "plan" | "question" | "failed";
  text: string;
  options: readonly { label: string; event: string }[];
}

/** What every view shows of an actor. A chart that is no position (a claim, a team) has `position: null`. */
export interface Description {
  position: Position | null;
  kind: string | null;
  name: string;
  workspace: string | null;
  tab: string | null;
  parent: string | null;
  /** One line on what it is doing. */
  task: string | null;
  /** Watched for death while the actor has no connection. */
  process: ProcessId | null;
  /** pi's session file. */
  transcript: string | null;
  attention: Attention | null;
  /** For a run: the actor whose position, name and rights its pi has when it calls. */
  actsFor?: string | null;
  /** For a run that a teammate's message started: that teammate. All that it sends is marked so. */
  peer?: string | null;
}

/** Effects that the runtime itself carries out. Charts append them, and their own, with `emit`. */
export type RuntimeEffect =
  | { type: "refuse"; code: string }
  | { type: "timer.set"; name: string; ms: number; event: EventObject }
  | { type: "timer.clear"; name: string };

/** Sent to an actor when a job that it asked for throws. */
export interface JobFailed {
  type: "job.failed";
  job: string;
  reason: string;
}

export interface RestartPolicy {
  /** Restarts allowed within the window. One more crash holds the actor. */
  budget: number;
  windowMs: number;
  /** The first pause. It doubles with each crash in the window. */
  backoffMs: number;
}

/**
 * A statechart, and all that the runtime must know to supervise and show it.
 *
 * States tagged `ended` leave memory and the default lists; an event can still bring them back.
 * An event's `facts` (indexes and settings that guards are given) stay out of the journal.
 */
export interface Chart<Context, Event extends EventObject, Effect extends EventObject, Input> {
  readonly name: string;
  readonly machine: AnyStateMachine;
  /** Events without a payload that the boss may send, each with its help. */
  readonly bossEvents: Readonly<Record<string, string>>;
  readonly restart?: RestartPolicy;
  describe(state: ChartState<Context>): Description;
  /** Names that no other actor may hold at the same time. They outlive `ended` if still returned. */
  keys?(state: ChartState<Context>): string[];
  /** Sets of living actors that this one belongs to, besides those of its chart, name, workspace, tab and parent. */
  groups?(state: ChartState<Context>): string[];
  /** The cause and the remedy of a refusal. */
  explain(code: string, state: ChartState<Context>, event: Event): string;
  /** Never set: it carries the types. */
  readonly types?: { effect: Effect; input: Input };
}

export type AnyChart = Chart<unknown, EventObject, EventObject, unknown>;
