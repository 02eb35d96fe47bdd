import * as z from "zod";
import { type CommandTable, returns } from "../command.ts";

const input = z.strictObject({ folder: z.string() });

export const backupCommands = {
  backup: {
    help: "Copy the net's database, settings and agents' conversations into a new folder. The net runs on",
    input,
    callers: ["boss"],
    output: returns<{ folder: string }>(),
    cli: { words: "backup", positional: ["folder"], local: "only" },
  },
  "backup.restore": {
    help: "Put a backup in place of the stopped net. What it replaces is moved aside, not deleted",
    input,
    callers: ["boss"],
    output: returns<{ replaced: string }>(),
    cli: { words: "backup restore", positional: ["folder"], local: "only" },
  },
} satisfies CommandTable;
