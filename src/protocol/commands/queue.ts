import type { CommandTable } from "../command.ts";

export const queueCommands = {} satisfies CommandTable;
