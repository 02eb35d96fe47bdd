import type { CommandTable } from "../command.ts";

export const boardCommands = {} satisfies CommandTable;
