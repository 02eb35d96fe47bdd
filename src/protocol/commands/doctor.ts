import type { CommandTable } from "../command.ts";

export const doctorCommands = {} satisfies CommandTable;
