import * as z from "zod";
import type { ActorView } from "../../../machines/actor-view.ts";
import { type BoardLine, maxItems } from "../../../machines/claims/board-line.ts";
import { anyone, type CommandTable, returns } from "../command.ts";
import { noInput } from "../fields.ts";

const text = z.string().trim().max(1000);
const items = z.array(text.min(1)).max(maxItems);

/** A line as it comes from another computer. */
export const boardLineSchema = z.object({
  main: z.string().max(64),
  name: z.string().max(160),
  duty: z.string().max(20),
  now: text,
  items,
  done: z.int().min(0),
  total: z.int().min(0),
  source: z.enum(["auto", "manual"]),
  state: z.enum(["current", "stale", "ended"]),
  updatedAt: z.number(),
});

export const boardCommands = {
  "board.read": {
    help: "Show what each main works on. The boss and the head see every workspace, an agent its own",
    input: noInput,
    callers: anyone,
    output: returns<BoardLine[]>(),
    repeatable: true,
    cli: { words: "board" },
    tool: { name: "board_read", description: "What each main works on.", positions: ["tower", "head"] },
  },
  "board.set": {
    help: "Write the calling main's line on the board",
    input: z
      .strictObject({
        now: text.min(1).optional(),
        items: items.optional(),
        auto: z.boolean().optional().describe("Follow todos again"),
        clear: z.boolean().optional().describe("Hide the line"),
      })
      .refine(
        ({ now, items, auto, clear }) => [now || items?.length, auto, clear].filter(Boolean).length === 1,
        "give now and items, or auto, or clear",
      ),
    callers: ["boss", "main"],
    output: returns<BoardLine | null>(),
    cli: { words: "board set", positional: ["now..."] },
    tool: { name: "board_set", description: "Override your work board line, which follows your todos." },
  },
  top: {
    help: "Show the net as a live tree",
    input: noInput,
    callers: anyone,
    output: returns<ActorView[]>(),
    repeatable: true,
    cli: { words: "top", local: "terminal", ownTerminal: true },
  },
} satisfies CommandTable;
