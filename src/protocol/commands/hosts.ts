import type { CommandTable } from "../command.ts";

export const hostsCommands = {} satisfies CommandTable;
