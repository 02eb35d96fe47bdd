import * as z from "zod";
import type { AutoStatus } from "../../../machines/auto/chart.ts";
import { type Answer, type Outcome, type QueueItem, verdicts } from "../../../machines/queue/item.ts";
import { anyone, bossOnly, type CommandTable, returns, sessions } from "../command.ts";
import { noInput, orJson, textField } from "../fields.ts";

/** The first item of a stream, also after a reconnect, has every open item in `changed`. */
export interface QueueChange {
  /** Every open item's id in rank order, skipped and parked ones too. */
  order: string[];
  changed: QueueItem[];
  auto: AutoStatus;
  /** The setting `queue.bell`. */
  bell: boolean;
}

export interface ItemDetails extends QueueItem {
  /** The end of its asker's transcript, in words. */
  excerpt: string;
}

const id = z.string().trim().min(1).max(64);
const ticket = z.string().min(1).max(64);
const options = z.array(z.string().max(2000)).max(1000);

export const queueCommands = {
  queue: {
    ...bossOnly,
    help: "Show who waits for you, most stuck first. On a terminal the view is live, and takes answers",
    input: z.strictObject({ all: z.boolean().optional().describe("Also skipped and parked items") }),
    output: returns<QueueItem[]>(),
    repeatable: true,
    cli: { words: "queue", short: { all: "a" }, local: "terminal" },
  },
  "queue.watch": {
    ...bossOnly,
    help: "Stream the queue, then each change",
    input: noInput,
    output: returns<null>(),
    stream: returns<QueueChange>(),
    repeatable: true,
    waits: true,
  },
  "queue.show": {
    ...bossOnly,
    help: "Show an item in full, with the end of its asker's transcript",
    input: z.strictObject({ id }),
    output: returns<ItemDetails>(),
    repeatable: true,
    cli: { words: "queue show", positional: ["id"] },
  },
  "queue.answer": {
    ...bossOnly,
    help: "Answer an item: allow, deny and a reason, an option or its number, or a text",
    input: z.strictObject({
      id,
      answer: textField.optional(),
      edit: textField.optional().describe("Allow this command in place of the one asked for"),
      pick: z
        .array(z.union([textField, z.array(textField)]))
        .min(1)
        .optional()
        .describe("An option; once for each question"),
      reply: textField.optional().describe("A text that is never read as an option, allow or deny"),
    }),
    output: returns<{ id: string; answer: Answer; isRepeat: boolean }>(),
    cli: { words: "queue answer", positional: ["id", "answer..."] },
  },
  "queue.skip": {
    ...bossOnly,
    help: "Hide an item for a while. It keeps its place",
    input: z.strictObject({
      id,
      minutes: z.number().positive().max(10_080).optional().describe("For how long; by default queue.skipMinutes"),
    }),
    output: returns<{ id: string; until: number }>(),
    cli: { words: "queue skip", positional: ["id"] },
  },
  "queue.dismiss": {
    ...bossOnly,
    help: "Remove an item that blocks nobody. The id idle means every idle one",
    input: z.strictObject({ id }),
    output: returns<{ dismissed: string[] }>(),
    cli: { words: "queue dismiss", positional: ["id"] },
  },
  "queue.open": {
    ...bossOnly,
    help: "Go to the pane of an item's asker",
    input: z.strictObject({ id }),
    output: returns<null>(),
    repeatable: true,
    cli: { words: "queue open", positional: ["id"] },
  },
  ask: {
    help: "Ask the boss, and wait for the answer",
    input: z.object({
      question: textField,
      options: orJson(options).optional(),
      kind: z.enum(["question", "plan"]).optional(),
      ticket: ticket.optional(),
    }),
    callers: sessions,
    output: returns<Outcome | null>(),
    repeatable: true,
    waits: true,
    tool: {
      name: "boss_ask",
      description: "Ask the boss, or get a plan approved. Waits.",
      hidden: ["ticket"],
      sequential: true,
    },
  },
  "queue.dialog": {
    help: "Put the calling agent's dialog in the queue, and wait for its answer there",
    input: z.object({
      ticket,
      kind: z.enum(["permission", "question"]),
      text: z.string(),
      options,
      takes: z.array(z.enum(verdicts)),
      /** Auto mode closes only a dialog that holds up work: any other, the boss may have just opened. */
      holdsUpWork: z.boolean(),
    }),
    callers: anyone,
    output: returns<Outcome | null>(),
    repeatable: true,
    waits: true,
  },
  "queue.answeredInPane": {
    help: "Say that the calling agent's terminal has the answer, and learn whether the queue's came first",
    input: z.object({ ticket }),
    callers: anyone,
    output: returns<Outcome | null>(),
    repeatable: true,
  },
} satisfies CommandTable;
