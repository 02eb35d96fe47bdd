import * as z from "zod";
import type { AuditEntry, OperatedBox } from "../../../machines/operate/views.ts";
import { type CommandTable, returns } from "../command.ts";
import { noInput, whoField } from "../fields.ts";

export const operateCommands = {
  operate: {
    help: "List the boxes, and the agents there that you may operate. Other commands take them as name@box",
    input: noInput,
    callers: ["boss"],
    output: returns<OperatedBox[]>(),
    repeatable: true,
    cli: { words: "operate" },
  },
  "operate.stop": {
    help: "Stop a main on a box now, with its subagents. Their work is kept",
    input: z.strictObject({ who: whoField.describe("The main, as name@box") }),
    callers: ["boss"],
    output: returns<{ name: string }>(),
    cli: { words: "operate stop", positional: ["who"] },
  },
  "operate.audit": {
    help: "Print who operated this box, or as an admin another, and what was refused",
    input: z.strictObject({
      box: whoField.optional().describe("By default this computer"),
      limit: z.int().min(1).max(5000).default(100).describe("How many entries"),
    }),
    callers: ["boss"],
    output: returns<AuditEntry[]>(),
    repeatable: true,
    cli: { words: "operate audit", positional: ["box"], short: { limit: "n" } },
  },
} satisfies CommandTable;
