import * as z from "zod";
import type { HostKind } from "../../../machines/hosts/workspace.ts";
import { anyone, type CommandTable, returns, sessions } from "../command.ts";
import { whoField } from "../fields.ts";

export interface Screen {
  /** The visible rows, with a newline between them. */
  text: string;
  /** 0 for a box's terminal, whose rows wrap wherever they are shown. */
  columns: number;
  rows: number;
  /** From 0. Null where it is hidden, or the host does not tell. */
  cursor: { x: number; y: number } | null;
}

export interface SidebarSetup {
  host: HostKind;
  file: string;
  snippet: string;
}

const agent = z.strictObject({ who: whoField });
const sidebar = {
  input: z.strictObject({
    host: z.enum(["herdr", "tmux"]).optional().describe("By default the one that you are in"),
    file: z.string().min(1).optional().describe("The host's config file, if it is not in the usual place"),
  }),
  callers: ["boss"],
  output: returns<SidebarSetup>(),
  repeatable: true,
} as const;

const foreignChild = { name: z.string(), agent: z.string().nullish() };

export const hostsCommands = {
  "pane.show": {
    help: "Say which host an agent's pane is in",
    input: agent,
    callers: anyone,
    output: returns<{ host: HostKind | "box"; id: string } | null>(),
    repeatable: true,
  },
  "pane.read": {
    help: "Print the screen of an agent's pane",
    input: agent,
    callers: ["boss"],
    output: returns<Screen>(),
    repeatable: true,
    cli: { words: "pane read", positional: ["who"] },
  },
  "pane.watch": {
    help: "Stream the screen of an agent's pane, with its colours",
    input: agent,
    callers: ["boss"],
    output: returns<null>(),
    stream: returns<Screen>(),
    repeatable: true,
    waits: true,
  },
  "pane.keys": {
    help: "Send keys to an agent's pane, as a terminal would",
    input: agent.extend({ data: z.string().min(1).max(65_536) }),
    callers: ["boss"],
    output: returns<null>(),
    // Keys are no receipt's business: one would cost each a commit.
    repeatable: true,
  },
  "pane.type": {
    help: "Paste a text into an agent's pane, and press Enter",
    input: agent.extend({ text: z.string().min(1).max(262_144) }),
    callers: ["boss"],
    output: returns<null>(),
    cli: { words: "pane type", positional: ["who", "text..."] },
  },
  "pane.focus": {
    help: "Go to an agent's pane",
    input: agent,
    callers: ["boss"],
    output: returns<null>(),
    repeatable: true,
    cli: { words: "pane focus", positional: ["who"] },
  },
  sidebar: {
    ...sidebar,
    help: "Print the config that shows agents' tasks in Herdr or tmux",
    cli: { words: "sidebar" },
  },
  "sidebar.install": { ...sidebar, help: "Add that to the host's config file", cli: { words: "sidebar install" } },
  "sidebar.remove": { ...sidebar, help: "Take it out again", cli: { words: "sidebar remove" } },
  "neighbour.todos": {
    help: "State the list that another package's todo tool keeps, and its calls that have not run yet",
    input: z.object({ tasks: z.array(z.unknown()), pending: z.array(z.unknown()) }),
    callers: sessions,
    output: returns<null>(),
    repeatable: true,
  },
  "neighbour.gate": {
    help: "Put a call of another package's subagent tool to promotion and the plan gate",
    input: z.object(foreignChild),
    callers: sessions,
    output: returns<null>(),
  },
  "neighbour.launched": {
    help: "Say that another package has started a child",
    input: z.object({ ...foreignChild, task: z.string().nullish(), transcript: z.string() }),
    callers: [...sessions, "subagent"],
    output: returns<null>(),
    repeatable: true,
  },
  "neighbour.finished": {
    help: "Say that another package has delivered a child's result",
    input: z.object({ transcript: z.string() }),
    callers: [...sessions, "subagent"],
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
