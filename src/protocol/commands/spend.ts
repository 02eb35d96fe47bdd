import type { CommandTable } from "../command.ts";

export const spendCommands = {} satisfies CommandTable;
