import type { CommandTable } from "../command.ts";

export const claudeCommands = {} satisfies CommandTable;
