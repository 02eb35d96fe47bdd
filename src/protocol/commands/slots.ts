import * as z from "zod";
import { anyone, type CommandTable, returns } from "../command.ts";
import { noInput } from "../fields.ts";

export interface SlotRow {
  id: string;
  /** The program, or what the net runs. */
  label: string;
  /** The agent that asked; null for the boss and for checks. */
  actor: string | null;
  by: string;
  workspace: string | null;
  state: "waiting" | "holding";
  since: number;
}

export interface SlotsView {
  max: number;
  /** Holders, then those who wait, oldest first. */
  slots: SlotRow[];
}

export interface Grant {
  /** For the command. */
  env: Record<string, string>;
  /** It runs inside another's slot, and has none to give back. */
  nested?: boolean;
}

const id = z.string().regex(/^slot-[0-9a-z-]{8,40}$/);

export const slotsCommands = {
  slot: {
    help: "Run a heavy command once one of this computer's slots is free: sb slot -- npm test",
    input: z.strictObject({
      command: z.array(z.string()).min(1),
      label: z.string().optional().describe("What sb slots calls it"),
      orRun: z.boolean().optional().describe("Run it at once if there is no server"),
    }),
    callers: anyone,
    output: returns<null>(),
    cli: { words: "slot", positional: ["command..."], local: "only", ownTerminal: true },
  },
  slots: {
    help: "Show who holds a slot, and who waits for one",
    input: noInput,
    callers: anyone,
    output: returns<SlotsView>(),
    repeatable: true,
    cli: { words: "slots" },
  },
  "slot.take": {
    help: "Wait for a slot, and hold it for as long as the calling process lives",
    input: z.strictObject({ id, label: z.string().max(1000) }),
    callers: anyone,
    output: returns<null>(),
    stream: returns<{ waiting: string } | Grant>(),
    repeatable: true,
    waits: true,
  },
  "slot.release": {
    help: "Give back the calling process's slot",
    input: z.strictObject({ id }),
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
