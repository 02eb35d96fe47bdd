import { type CommandTable, returns } from "../command.ts";
import { type Talk, talkInput } from "./tower.ts";

export const headCommands = {
  head: {
    help: "Talk to the head tower, which hands your instructions to the workspaces' towers. Without a text, show it",
    input: talkInput,
    callers: ["boss"],
    /** Null until the boss's first message has made the head. */
    output: returns<Talk | null>(),
    waits: true,
    cli: { words: "head", positional: ["text..."], local: "terminal" },
  },
} satisfies CommandTable;
