import type { CommandTable } from "../command.ts";

export const towerCommands = {} satisfies CommandTable;
