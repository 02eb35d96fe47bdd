import type { CommandTable } from "../command.ts";

export const trainCommands = {} satisfies CommandTable;
