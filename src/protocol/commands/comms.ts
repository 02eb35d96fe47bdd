import type { CommandTable } from "../command.ts";

export const commsCommands = {} satisfies CommandTable;
