import type { CommandTable } from "../command.ts";

export const procsCommands = {} satisfies CommandTable;
