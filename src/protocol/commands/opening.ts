import * as z from "zod";
import { duties } from "../../../machines/session/types.ts";
import { type CommandTable, returns } from "../command.ts";
import { textField, whoField } from "../fields.ts";

export interface Opened {
  /** The opening's actor. */
  opening: string;
  /** `asking` waits for the boss's answer on the folder's trust. */
  state: "opening" | "asking" | "open" | "closed";
  /** The session, once it has joined. */
  id: string | null;
  name: string;
  workspace: string;
  /** The same request had opened it before. */
  again: boolean;
}

export interface Closed {
  id: string;
  name: string;
  state: "closed" | "waiting";
  blockers: string[];
}

export const workspaceField = z
  .string()
  .min(1)
  .max(4096)
  .optional()
  .describe("Its id or name; by default the one that you are in");

const label = z.string().max(1000).optional();
const order = z.strictObject({
  request: textField.optional(),
  label: label.describe("Its name, and its tab's"),
  model: z.string().min(1).optional().describe("By default mainModel"),
  headless: z.boolean().optional().describe("Without a pane, also in tmux or Herdr"),
});
const placed = order.extend({
  workspace: workspaceField,
  cwd: z.string().min(1).optional().describe("Its folder; by default the one that you are in"),
});
const duty = z.enum(duties).optional().describe("By default coordinator");
const opens = { callers: ["boss"], output: returns<Opened>(), waits: true } as const;
const cli = { positional: ["request..."], short: { workspace: "w" } };
const closes = { callers: ["boss"], output: returns<Closed[]>() } as const;

export const openingCommands = {
  open: {
    ...opens,
    help: "Start a main in a new tab, and hand it a request. The same as open main",
    input: placed.extend({ duty }),
    cli: { ...cli, words: "open" },
  },
  "open.main": {
    ...opens,
    help: "Start a main in a new tab, without moving your focus, and hand it a request",
    input: placed.extend({ duty }),
    cli: { ...cli, words: "open main" },
  },
  "open.member": {
    ...opens,
    help: "Start a member, in a new tab or beside an agent",
    input: placed.extend({ beside: whoField.optional().describe("The agent whose tab it joins") }),
    cli: { ...cli, words: "open member" },
  },
  "open.workspace": {
    ...opens,
    help: "Make a folder a workspace (a tmux session, a Herdr workspace), with a main in it",
    input: order.extend({ folder: z.string().min(1), duty }),
    cli: { words: "open workspace", positional: ["folder", "request..."] },
  },
  "open.forTower": {
    help: "Open a main for a request that the calling tower has had",
    input: z.object({
      request: z.string().optional().describe("Word for word"),
      sender: z.string().max(200).optional().describe("Who asked"),
      label,
      duty: z.enum(duties).optional(),
      role: z.enum(["integrator", "train"]).optional(),
    }),
    callers: ["tower"],
    output: returns<Opened | { departed: number }>(),
    waits: true,
    tool: {
      name: "boss_open_main",
      description: "Open a new main for a request that no main here fits. role train only departs the waiting cars.",
      sequential: true,
    },
  },
  close: {
    help: "End a member or main, once it has no turn, queued message, dialog or subagent",
    input: z.strictObject({ name: whoField }),
    callers: ["boss", "tower"],
    output: returns<Closed>(),
    cli: { words: "close", positional: ["name"] },
    tool: { name: "boss_close_main", description: "Close a main that you opened, once it is idle." },
  },
  "close.tab": {
    ...closes,
    help: "Close all agents of an agent's tab, with their panes, or none if any is busy",
    input: z.strictObject({ who: whoField }),
    cli: { words: "close tab", positional: ["who"] },
  },
  "close.workspace": {
    ...closes,
    help: "Close all agents of a workspace, with their panes, or none if any is busy",
    input: z.strictObject({ workspace: workspaceField }),
    cli: { words: "close workspace", positional: ["workspace"] },
  },
} satisfies CommandTable;
