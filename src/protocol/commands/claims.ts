import type { CommandTable } from "../command.ts";

export const claimsCommands = {} satisfies CommandTable;
