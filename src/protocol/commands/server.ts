import * as z from "zod";
import type { ActorView } from "../../../machines/actor-view.ts";
import { anyone, type CommandTable, returns } from "../command.ts";
import { noInput } from "../fields.ts";

export interface ServerStatus {
  running: boolean;
  pid: number | null;
  version: string;
  /** Opens the page, signed in. Only the boss gets it. */
  url: string | null;
  /** Living actors by position. */
  positions: Record<string, number>;
  /** Actors that wait for the boss. */
  waiting: ActorView[];
}

const local = { input: noInput, callers: anyone, output: returns<ServerStatus>() };

export const serverCommands = {
  up: { ...local, help: "Start the server, if it is not running", cli: { words: "up", local: "only" } },
  serve: {
    ...local,
    help: "Run the server in the foreground",
    input: z.strictObject({
      supervised: z
        .boolean()
        .optional()
        .describe("For a service: exit with 3 after sb stop, and let no pi or sb up start the server from now on"),
    }),
    cli: { words: "serve", local: "only", ownTerminal: true },
  },
  stop: {
    help: "Stop the server until sb up. Headless agents are interrupted, and can be resumed",
    input: noInput,
    callers: ["boss"],
    output: returns<{ running: false }>(),
    repeatable: true,
    waits: true,
    cli: { words: "stop", local: "always" },
  },
  restart: {
    help: "Start the server afresh, which reads config.json again. Agents work on",
    input: noInput,
    callers: ["boss"],
    output: returns<null>(),
    repeatable: true,
    cli: { words: "restart", local: "always" },
  },
  status: {
    ...local,
    help: "Show whether the server runs, and who waits for you",
    repeatable: true,
    cli: { words: "status" },
  },
  demo: {
    ...local,
    help: "Play a short story with real pi processes and a scripted model, in a scratch folder",
    cli: { words: "demo", local: "only", ownTerminal: true },
  },
  completion: {
    help: "Print the script that completes sb's words in a shell",
    input: z.strictObject({
      shell: z.enum(["bash", "zsh", "fish"]),
      line: z.string().optional().describe("Print the words that can end this line, as the script does"),
    }),
    callers: anyone,
    output: returns<string | string[]>(),
    cli: { words: "completion", positional: ["shell"], local: "only", ownTerminal: true },
  },
  logs: {
    help: "Print the server's log",
    input: z.strictObject({
      lines: z.int().positive().optional().describe("How many of the last lines (100)"),
      follow: z.boolean().optional().describe("Keep printing new lines"),
    }),
    callers: anyone,
    output: returns<null>(),
    cli: { words: "logs", local: "only", short: { follow: "f", lines: "n" } },
  },
} satisfies CommandTable;
