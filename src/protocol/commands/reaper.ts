import * as z from "zod";
import { anyone, type CommandTable, returns } from "../command.ts";
import { whoField } from "../fields.ts";

export interface ReapVerdict {
  /** The subagent that it was made for. */
  owner: string;
  name: string;
  path: string;
  branch: string;
  /** `remove` is what a dry run says in place of `removed`. */
  verdict: "keep" | "remove" | "removed";
  reasons: string[];
}

const pinning = {
  input: z.strictObject({ who: whoField.describe("A subagent's id or name") }),
  callers: ["boss", "member", "main"],
  output: returns<{ path: string; pinned: boolean }>(),
} as const;

export const reaperCommands = {
  reap: {
    help: "Remove finished subagents' worktrees, where nothing is lost by it. Branches stay",
    input: z.strictObject({ dryRun: z.boolean().optional().describe("Only give each verdict, with its reason") }),
    callers: ["boss", "member", "main"],
    output: returns<ReapVerdict[]>(),
    repeatable: true,
    waits: true,
    cli: { words: "reap", short: { dryRun: "n" } },
  },
  "reap.pin": {
    ...pinning,
    help: "Keep a subagent's worktree until it is unpinned",
    cli: { words: "reap pin", positional: ["who"] },
  },
  "reap.unpin": {
    ...pinning,
    callers: ["boss"],
    help: "Let the reaper judge a pinned worktree again",
    cli: { words: "reap unpin", positional: ["who"] },
  },
  "worktree.vet": {
    help: "Refuse a shell command that would remove a worktree in which others work",
    input: z.strictObject({ command: z.string() }),
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
