import type { Message } from "../../machines/message.ts";
import type { Assignment, RunContext, RunInput } from "../../machines/tower/run-types.ts";
import type { DeskContext } from "../../machines/tower/types.ts";
import type { Environment } from "../presence/ports.ts";
import type { Actor } from "../runtime/actor.ts";

/** A tower or the head. */
export type Desk = Actor<DeskContext>;
export type Run = Actor<RunContext & Assignment>;

export interface TowerSettings {
  towerModel?: string | undefined;
  headModel?: string | undefined;
  towerRuns: { max: number; spare: boolean; everyMilestone: boolean; turns: number; minutes: number; keep: number };
}

/** What runs need from the computer. */
export interface RunPlace {
  /** Holds nothing. The head and the spare start there. */
  emptyFolder(): string;
  /** Refuses a folder in which pi would hang or fail. */
  checkFolder(folder: string): Promise<void>;
  /** A run's own session files. A conversation's lies with its desk. */
  removeFiles(run: string): Promise<void>;
  /** Equal for two starts of pi if a spare started as one can serve the other. */
  fit(launch: Omit<RunInput, "fit">, environment: Environment): string;
}

export interface ToolCall {
  /** The same when the call is put again, after a restart of the server. */
  id: string;
  tool: string;
  input: Record<string, unknown>;
  /** For read, grep, find and ls: the real path that the call names. */
  path: string | null;
}

/** What sets one kind of run apart. All but `vet` are called inside a transaction. */
export interface RunPolicy {
  /** Static text for the system prompt. */
  prompt(run: Run): string;
  /** What it reads first. Called once, when its pi is ready. */
  begin(run: Run): Message[];
  /** Sees each tool call that names no credential path. It may wait, and denies by throwing a `Refusal`. */
  vet?(run: Run, call: ToolCall, signal: AbortSignal): Promise<void>;
  /** Whether its searches leave out what git does not track. */
  seesOnlyTracked?(run: Run): boolean;
  /** A line for each reply that it must give before it ends. */
  owed(run: Run, wakeAfter: number | null): string[];
  /** Has the first go at `tower_reply`. Returns the outcome in words if it has dealt with it. */
  reply?(run: Run, to: string, text: string): string | undefined;
  /** The text with which its model closed a turn. */
  said?(run: Run, text: string): void;
  /** Called once; `run.context.outcome` says how it went. `note` is its handoff note, or the details of its failure. */
  settle(run: Run, note: string | null, wakeAfter: number | null): void;
}

/** Teammates' devices. */
export interface Peers {
  /** Whether this is the id of a teammate's message, or a teammate's name. */
  knows(run: Run, idOrName: string): boolean;
  /** Returns the outcome in words. */
  send(run: Run, letter: { device?: string | undefined; message: string; inReplyTo?: string | undefined }): string;
  list(run: Run): string[];
}
