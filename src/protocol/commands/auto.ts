import type { CommandTable } from "../command.ts";

export const autoCommands = {} satisfies CommandTable;
