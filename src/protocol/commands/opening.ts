import type { CommandTable } from "../command.ts";

export const openingCommands = {} satisfies CommandTable;
