import type { Pushes } from "../../machines/agent.ts";
import type { ProcessId } from "../../machines/chart.ts";

export type Environment = Readonly<Record<string, string>>;

/** An agent's open connection. */
export interface AgentLink {
  push<Topic extends keyof Pushes>(topic: Topic, data: Pushes[Topic]): void;
  close(): void;
}

export interface Processes {
  isAlive(process: ProcessId): boolean;
  /** Asks, waits, kills and confirms. The identity is checked before each signal. */
  end(process: ProcessId): Promise<void>;
}

export interface Launch {
  actor: string;
  /** Comes back when the pi connects. */
  run: number;
  cwd: string;
  /** The session file, which is continued if it exists. */
  transcript: string;
  model: string | null;
  /** Null leaves the folder's trust to pi's own records. */
  trusted: boolean | null;
  environment: Environment;
  /** More arguments for pi. */
  args?: readonly string[];
  /** Nobody waits for it, so it starts at a lower priority. */
  background?: boolean;
}

/** Starts a pi that outlives the server, and is driven through its extension's connection. */
export interface Launcher {
  start(launch: Launch, onExit: () => void): Promise<ProcessId>;
  /** A place for one of the actor's session files. */
  transcriptPath(actor: string, name?: string): string;
  /** The end of what its last process wrote to stderr. */
  errorOutput(actor: string): Promise<string>;
  /** The text or error of the last assistant message in a session file. */
  lastWords(transcript: string): Promise<string>;
}
