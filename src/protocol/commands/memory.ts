import type { CommandTable } from "../command.ts";

export const memoryCommands = {} satisfies CommandTable;
