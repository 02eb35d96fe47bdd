import * as z from "zod";
import { callReasons } from "../../../machines/tower/types.ts";
import type { DeskView } from "../../../machines/tower/views.ts";
import { anyone, type CommandTable, returns, sessions } from "../command.ts";
import { noInput, textField, whoField } from "../fields.ts";

export type * from "../../../machines/tower/views.ts";

export interface Talk extends DeskView {
  /** The id of the boss's message, if there was one. */
  id: string | null;
  /** What was said since that message. Null if nothing was in time. */
  answer: string | null;
}

/** No more than a listing shows, since pi keeps each result of a tool in its session file. */
export interface ListedAgent {
  name: string;
  role: string;
  state: string;
  task: string | null;
}

export const workspaceField = z
  .string()
  .trim()
  .min(1)
  .max(4096)
  .optional()
  .describe("A workspace's name or folder, or its tower; by default the caller's");

export const talkInput = z.strictObject({
  text: textField.optional(),
  new: z.boolean().optional().describe("Start the conversation afresh (so does the text: new)"),
  wait: z.number().min(0).max(86_400).optional().describe("Seconds to wait for the answer (120; in pi 0)"),
});

const searchTool = z.enum(["grep", "find", "ls"]);
export type SearchTool = z.output<typeof searchTool>;

/** The arguments of pi's own grep, find and ls. */
const searchInput = z.object({
  path: z.string().nullish(),
  pattern: z.string().nullish(),
  glob: z.string().nullish(),
  ignoreCase: z.boolean().nullish(),
  literal: z.boolean().nullish(),
  context: z.number().nullish(),
  limit: z.number().nullish(),
});
export type SearchInput = z.output<typeof searchInput>;

const desks = ["tower", "head"] as const;
const place = z.string().trim().min(1).max(4096);

export const towerCommands = {
  tower: {
    help: "Talk to a workspace's tower. Without a text, show it: on a terminal, as its standing pane",
    input: talkInput.extend({
      workspace: workspaceField,
      pane: z.boolean().optional().describe("Open the standing pane as a tmux window or Herdr tab"),
    }),
    callers: ["boss"],
    output: returns<Talk>(),
    waits: true,
    cli: { words: "tower", positional: ["text..."], short: { workspace: "w" }, local: "terminal" },
  },
  "tower.watch": {
    help: "Follow a tower or the head, by its id",
    input: z.strictObject({ who: whoField }),
    callers: ["boss"],
    output: returns<null>(),
    stream: returns<DeskView>(),
    repeatable: true,
    waits: true,
  },
  "tower.call": {
    help: "Tell a workspace's tower something",
    input: z.strictObject({
      message: textField,
      why: z.enum(callReasons).default("blocked"),
      reply: z.boolean().optional(),
      workspace: place.optional(),
    }),
    callers: sessions,
    output: returns<{ id: string; tower: string; woke: boolean; claims: string | null }>(),
    tool: { name: "call_tower", description: "Report to the tower. Set reply to get an answer." },
  },
  "tower.list": {
    help: "List the workspaces, with their towers and mains",
    input: noInput,
    callers: ["boss", ...desks],
    output: returns<{
      workspaces: { workspace: string; tower: string | null; agents: ListedAgent[] }[];
      peers: string[];
    }>(),
    repeatable: true,
    cli: { words: "towers" },
    tool: { name: "tower_list", description: "Workspaces with their towers and agents, and teammates' devices." },
  },
  "tower.send": {
    help: "Send from a tower to other towers, the head or a teammate",
    input: z.strictObject({
      message: textField,
      workspace: z
        .union([place, z.array(place).max(100)])
        .optional()
        .describe("One or several"),
      device: whoField.optional().describe("A teammate's"),
      head: z.boolean().optional(),
      inReplyTo: whoField.optional().describe("The id of the message that this answers; needs no other address"),
      reply: z.boolean().optional().describe("False if you need no answer"),
    }),
    callers: desks,
    output: returns<{ outcome: string }>(),
    tool: {
      name: "tower_send",
      description: "Ask or answer other towers, the head or a teammate. Their answer wakes you.",
      sequential: true,
    },
  },
  "tower.reply": {
    help: "Send from a tower to an agent",
    input: z.strictObject({
      to: whoField.describe("A name, or the id of the message that this answers"),
      message: textField,
      basis: whoField.optional().describe("The id of the memory entry that you decided by"),
    }),
    callers: ["tower"],
    output: returns<{ outcome: string }>(),
    tool: { name: "tower_reply", description: "Answer an agent, or hand a main work.", sequential: true },
  },
  "tower.done": {
    help: "End the calling run",
    input: z.strictObject({
      note: z.string().trim().max(1000).optional().describe("What your next run must know; 1,000 characters at most"),
      wakeAfter: z.number().min(0).max(10_080).optional().describe("Minutes until you are woken to look again"),
    }),
    callers: ["tower"],
    output: returns<{ alarm: "set" | "spent" | null }>(),
    tool: { name: "tower_done", description: "End this run.", ends: true, sequential: true },
  },
  "run.vet": {
    help: "Ask whether the calling run may make a tool call",
    input: z.object({ id: z.string(), tool: z.string(), input: z.record(z.string(), z.unknown()) }),
    callers: desks,
    output: returns<null>(),
    repeatable: true,
    waits: true,
  },
  "run.search": {
    help: "Answer the calling run's grep, find or ls from the files that it may see",
    input: z.object({ tool: searchTool, input: searchInput }),
    callers: ["tower"],
    output: returns<string>(),
    repeatable: true,
  },
  "run.turn": {
    help: "Say that the calling run's model has finished a turn",
    input: z.object({ said: z.string() }),
    callers: anyone,
    output: returns<{ goOn: boolean }>(),
  },
} satisfies CommandTable;
