import * as z from "zod";
import { anyone, type CommandTable, returns } from "../command.ts";
import { noInput, whoField } from "../fields.ts";

export interface ProcessRow {
  pid: number;
  /** An actor's id, or that of a check or set-up. */
  owner: string;
  ownerName: string;
  /** `agent` is the owner's own process. What a member or main `left` is never ended unasked; an `orphan` is. */
  state: "agent" | "running" | "left" | "orphan";
  command: string;
  /** Percent of one core, just now. */
  cpu: number;
  /** Resident bytes. */
  memory: number;
  startedAt: number;
}

export const procsCommands = {
  procs: {
    help: "List the processes that agents and checks started, with owner, CPU, memory and age",
    input: noInput,
    callers: anyone,
    output: returns<ProcessRow[]>(),
    repeatable: true,
    cli: { words: "procs" },
  },
  "procs.reap": {
    help: "End the orphans; or one listed process, or all that one agent started. Never an agent itself",
    input: z.strictObject({ who: whoField.optional().describe("A pid, or an owner's id or name") }),
    callers: ["boss"],
    output: returns<{ ended: number[]; survived: number[] }>(),
    repeatable: true,
    cli: { words: "procs reap", positional: ["who"] },
  },
  "net.look": {
    help: "Read an agent's state, journal, processes and last words; or list the net",
    input: z.object({
      who: whoField.optional(),
      wait: z.number().min(0).max(3600).optional().describe("Seconds to wait for its state to change first"),
    }),
    callers: anyone,
    output: returns<string>(),
    repeatable: true,
    waits: true,
    tool: {
      name: "net_watch",
      description: "Read an agent's state, log, processes and last words. Without who: list the net.",
      positions: [],
    },
  },
} satisfies CommandTable;
