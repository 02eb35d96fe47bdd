import type { CommandTable } from "../command.ts";

export const boxCommands = {} satisfies CommandTable;
