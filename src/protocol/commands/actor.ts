import * as z from "zod";
import type { ActorView, Step } from "../../../machines/actor-view.ts";
import { anyone, type CommandTable, returns } from "../command.ts";
import { whoField } from "../fields.ts";

export interface ActorDetails extends ActorView {
  context: unknown;
  /** What `actor send` takes for it, each with its help. */
  bossEvents: Readonly<Record<string, string>>;
  /** Queued messages. */
  inbox: number;
  /** The events that it threw on, and its last error. */
  parked: string[];
  error: string | null;
}

/** What changed in one commit. The first item of a stream holds every living actor, and no steps. */
export interface NetChange {
  actors: ActorView[];
  steps: readonly Step[];
  /** Actors of a box that can no longer be seen. */
  gone?: string[];
}

const who = whoField.describe("An actor's id or name");
const reading = { callers: anyone, repeatable: true };

export const actorCommands = {
  "actor.ls": {
    ...reading,
    help: "List the actors of the net",
    input: z.strictObject({ all: z.boolean().optional().describe("Also the last 1,000 that ended") }),
    output: returns<ActorView[]>(),
    cli: { words: "actor ls", short: { all: "a" } },
  },
  "actor.show": {
    ...reading,
    help: "Show an actor's states and context",
    input: z.strictObject({ who }),
    output: returns<ActorDetails>(),
    cli: { words: "actor show", positional: ["who"] },
  },
  "actor.log": {
    ...reading,
    help: "Print an actor's journal",
    input: z.strictObject({
      who,
      limit: z.int().min(1).max(5000).default(200).describe("How many rows"),
      from: z.int().positive().optional().describe("Read backwards from this row, not from the newest"),
    }),
    output: returns<Step[]>(),
    cli: { words: "actor log", positional: ["who"], short: { limit: "n" } },
  },
  "actor.watch": {
    ...reading,
    help: "Print transitions as they happen, of one actor or of all",
    input: z.strictObject({ who: who.optional() }),
    output: returns<null>(),
    stream: returns<Step & { name: string }>(),
    waits: true,
    cli: { words: "actor watch", positional: ["who"], ownTerminal: true },
  },
  "net.watch": {
    ...reading,
    help: "Stream every living actor, then each commit's changes",
    input: z.strictObject({ boxes: z.boolean().optional().describe("Also the boss's boxes, as on the page") }),
    output: returns<null>(),
    stream: returns<NetChange>(),
    waits: true,
  },
  "actor.chart": {
    ...reading,
    help: "Print a chart, as Mermaid or, with --json, as XState JSON",
    input: z.strictObject({ who: whoField.describe("An actor's id or name, or a chart's name") }),
    output: returns<unknown>(),
    cli: { words: "actor chart", positional: ["who"] },
  },
  "actor.send": {
    help: "Send an actor one of the boss's events; actor show lists them",
    input: z.strictObject({ who, event: z.string().max(100) }),
    callers: ["boss"],
    output: returns<ActorView>(),
    cli: { words: "actor send", positional: ["who", "event"] },
  },
  "actor.stop": {
    help: "Interrupt what an actor is doing",
    input: z.strictObject({ who }),
    callers: ["boss"],
    output: returns<ActorView>(),
    cli: { words: "actor stop", positional: ["who"] },
  },
  "actor.release": {
    help: "Let a held actor take events again",
    input: z.strictObject({ who, retry: z.boolean().optional().describe("Send it the events that it crashed on") }),
    callers: ["boss"],
    output: returns<ActorView>(),
    cli: { words: "actor release", positional: ["who"] },
  },
} satisfies CommandTable;
