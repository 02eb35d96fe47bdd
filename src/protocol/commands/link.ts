import type { CommandTable } from "../command.ts";

export const linkCommands = {} satisfies CommandTable;
