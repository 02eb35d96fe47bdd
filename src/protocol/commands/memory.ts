import * as z from "zod";
import { type MemoryEntry, memoryKinds } from "../../../machines/tower/memory.ts";
import { type CommandTable, returns } from "../command.ts";
import { textField, whoField } from "../fields.ts";
import { workspaceField } from "./tower.ts";

const ofBoss = { callers: ["boss"], output: returns<MemoryEntry>() } as const;
const entry = z.strictObject({ id: whoField });

export const memoryCommands = {
  memory: {
    help: "List a tower's standing instructions and decisions, and what it proposes",
    input: z.strictObject({ workspace: workspaceField }),
    callers: ["boss"],
    output: returns<MemoryEntry[]>(),
    repeatable: true,
    cli: { words: "memory", short: { workspace: "w" } },
  },
  "memory.add": {
    ...ofBoss,
    help: "Give a tower a standing instruction, or record a decision",
    input: z.strictObject({
      text: textField,
      kind: z.enum(memoryKinds).default("instruction").describe("Which list"),
      workspace: workspaceField,
    }),
    cli: { words: "memory add", positional: ["text..."], short: { workspace: "w" } },
  },
  "memory.confirm": {
    ...ofBoss,
    help: "Keep what a tower proposed",
    input: entry,
    cli: { words: "memory confirm", positional: ["id"] },
  },
  "memory.edit": {
    ...ofBoss,
    help: "Reword an entry. A proposal is confirmed with your words",
    input: entry.extend({ text: textField }),
    cli: { words: "memory edit", positional: ["id", "text..."] },
  },
  "memory.delete": {
    ...ofBoss,
    help: "Delete an entry, or reject a proposal",
    input: entry,
    cli: { words: "memory delete", positional: ["id"] },
  },
  "memory.propose": {
    help: "Read the calling tower's memory, or propose an entry",
    input: z.strictObject({
      text: textField.optional().describe("One line to propose"),
      kind: z.enum(memoryKinds).default("instruction"),
      cites: whoField.optional().describe("The id of the boss's message that says so"),
    }),
    callers: ["tower"],
    output: returns<MemoryEntry[]>(),
    tool: { name: "tower_memory", description: "List your memory, or propose an entry for the boss to confirm." },
  },
} satisfies CommandTable;
