import * as z from "zod";
import { type CommandTable, returns } from "../command.ts";
import { noInput, whoField } from "../fields.ts";
import { type Closed, workspaceField } from "./opening.ts";

export interface Absent {
  id: string;
  name: string;
  /** Its duty as a main, or `member`. */
  role: string;
  workspace: string;
  since: number;
}

export interface Returned extends Absent {
  /** `left` was not started: this was a dry run, or its host resumes it. */
  state: "back" | "asking" | "failed" | "left";
  reason: string | null;
}

const headless = z.boolean().optional().describe("Without panes, as when their host is gone for good");

export const stashCommands = {
  stash: {
    help: "Put an idle workspace's agents away, to be brought back by pop",
    input: z.strictObject({ workspace: workspaceField }),
    callers: ["boss"],
    output: returns<Closed[]>(),
    cli: { words: "stash", positional: ["workspace"] },
  },
  "stash.list": {
    help: "List the stashed sessions",
    input: noInput,
    callers: ["boss"],
    output: returns<Absent[]>(),
    repeatable: true,
    cli: { words: "stash list" },
  },
  "stash.drop": {
    help: "Take a workspace's sessions out of the stash without starting them. They count as closed",
    input: z.strictObject({ workspace: workspaceField.unwrap().describe("Its id or name") }),
    callers: ["boss"],
    output: returns<Absent[]>(),
    cli: { words: "stash drop", positional: ["workspace"] },
  },
  pop: {
    help: "Bring back a stashed workspace: each conversation in its old role and tab",
    input: z.strictObject({
      workspace: workspaceField.describe("Its id or name; by default the one that you are in, else the latest"),
      headless,
    }),
    callers: ["boss"],
    output: returns<Returned[]>(),
    repeatable: true,
    waits: true,
    cli: { words: "pop", positional: ["workspace"], local: "always" },
  },
  restore: {
    help: "Bring back the sessions that were lost last, as to a reboot or the end of their host",
    input: z.strictObject({
      who: z.array(whoField).optional(),
      all: z.boolean().optional().describe("Also those that were lost earlier"),
      dryRun: z.boolean().optional().describe("Only list them"),
      headless,
    }),
    callers: ["boss"],
    output: returns<{ sessions: Returned[]; earlier: Absent[] }>(),
    repeatable: true,
    waits: true,
    cli: { words: "restore", positional: ["who..."], local: "always" },
  },
} satisfies CommandTable;
