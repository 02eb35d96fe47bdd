import type { ProcessId } from "../../machines/chart.ts";
import type { SeenProcess } from "../../machines/procs/ownership.ts";

export interface ProcessTable {
  /** The server's own pid. */
  server: number;
  list(): Promise<SeenProcess[]>;
  isAlive(process: ProcessId): boolean;
  /** Asks, waits, kills and confirms. The identity is checked before each signal. */
  end(process: ProcessId): Promise<void>;
  /** The same, without asking. */
  kill(process: ProcessId): Promise<void>;
}

/** Ids with a MAC under this state folder's key, which no other net has. */
export interface Seals {
  issue(id: string): string;
  read(token: string): string | null;
}
