import type { CommandTable } from "../command.ts";

export const stashCommands = {} satisfies CommandTable;
