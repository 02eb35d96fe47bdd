import * as z from "zod";
import { anyone, type CommandTable, returns } from "../command.ts";
import { whoField } from "../fields.ts";

/** One step of a conversation, from pi's session file or Claude Code's. Long texts are cut, and say so. */
export interface TranscriptEntry {
  /** Where its line starts in the file. The results of several tools can share a line. */
  offset: number;
  at: number | null;
  /** `net` is a Straw Boss message; `note` is another extension's, or a summary. */
  role: "user" | "assistant" | "tool" | "net" | "note";
  text: string;
  thinking?: string;
  /** `args` is JSON. */
  calls?: { id: string; tool: string; args: string }[];
  /** For a tool's result: the call that it answers. */
  call?: string;
  diff?: string;
  isError?: boolean;
}

export interface TranscriptPage {
  entries: TranscriptEntry[];
  /** Ask with this for the older entries. Null at the start of the file. */
  before: number | null;
}

export type TranscriptChange =
  /** Replaces all that is shown: the first item, and whenever the actor starts another conversation. */
  | ({ type: "page" } & TranscriptPage)
  /** Complete entries. One from the assistant replaces the text that was streaming. */
  | { type: "entries"; entries: TranscriptEntry[] }
  /** More of the answer that is being written, or with `restart` all of it so far. */
  | { type: "streaming"; text: string; restart: boolean };

const limit = z.int().min(1).max(500).default(50).describe("How many entries");

export const transcriptCommands = {
  "transcript.page": {
    help: "Print the end of an agent's conversation",
    input: z.strictObject({
      who: whoField,
      limit,
      before: z.int().min(0).optional().describe("Read what lies before this offset"),
    }),
    callers: ["boss"],
    output: returns<TranscriptPage>(),
    repeatable: true,
    cli: { words: "transcript", positional: ["who"], short: { limit: "n" } },
  },
  "transcript.watch": {
    help: "Watch an agent as it works, and steer it: each line that you type is a message from you",
    input: z.strictObject({ who: whoField, limit }),
    callers: ["boss"],
    output: returns<null>(),
    stream: returns<TranscriptChange>(),
    repeatable: true,
    waits: true,
    cli: { words: "attach", positional: ["who"], short: { limit: "n" }, local: "always", ownTerminal: true },
  },
  "transcript.stream": {
    help: "Pass on the answer that the calling agent is writing",
    input: z.object({ text: z.string(), restart: z.boolean() }),
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
