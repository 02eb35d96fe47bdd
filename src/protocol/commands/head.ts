import type { CommandTable } from "../command.ts";

export const headCommands = {} satisfies CommandTable;
