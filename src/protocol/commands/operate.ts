import type { CommandTable } from "../command.ts";

export const operateCommands = {} satisfies CommandTable;
