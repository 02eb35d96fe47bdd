import type { CommandTable } from "../command.ts";

export const transcriptCommands = {} satisfies CommandTable;
