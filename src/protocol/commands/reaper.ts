import type { CommandTable } from "../command.ts";

export const reaperCommands = {} satisfies CommandTable;
