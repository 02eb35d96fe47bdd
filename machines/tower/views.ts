import type { ActorView } from "../actor-view.ts";
import type { Sender } from "../message.ts";
import type { RunKind, RunOutcome } from "./run-types.ts";

export interface ConversationLine {
  id: string;
  at: number;
  from: "boss" | "tower";
  text: string;
}

/** A message in a tower's inbox. */
export interface QueuedEvent {
  id: string;
  at: number;
  kind: string;
  from: Sender;
  gist: string;
  state: "waiting" | "running" | "parked" | "quiet";
}

export interface PastRun {
  id: string;
  at: number;
  kind: RunKind;
  outcome: RunOutcome;
  /** Its handoff note, or why it failed. */
  note: string | null;
  peer: string | null;
  transcript: string;
}

export interface InstructionView {
  id: string;
  at: number;
  tower: string;
  state: "waiting" | "received" | "answered" | "failed";
  /** The head's words, and beside them the boss's. */
  text: string;
  boss: string[];
  answer: string | null;
}

/** A tower or the head, as its pane and the page show it. Lists are oldest first. */
export interface DeskView {
  desk: ActorView;
  run: ActorView | null;
  queue: QueuedEvent[];
  /** Replies that it owes, replies that it waits for, and memory proposals. */
  questions: string[];
  conversation: ConversationLine[];
  runs: PastRun[];
  instructions: InstructionView[];
}
