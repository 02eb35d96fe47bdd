import type { CommandTable } from "../command.ts";

export const slotsCommands = {} satisfies CommandTable;
