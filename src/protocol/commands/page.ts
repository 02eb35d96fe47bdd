import { type CommandTable, returns } from "../command.ts";
import { noInput } from "../fields.ts";

export const pageCommands = {
  gui: {
    help: "Open the page in the browser, and print its address",
    input: noInput,
    callers: ["boss"],
    output: returns<{ url: string }>(),
    repeatable: true,
    cli: { words: "gui", local: "always" },
  },
} satisfies CommandTable;
