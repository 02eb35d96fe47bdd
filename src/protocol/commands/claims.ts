import * as z from "zod";
import { anyone, type CommandTable, returns, sessions } from "../command.ts";
import { noInput, whoField } from "../fields.ts";

export interface ClaimView {
  id: string;
  /** An actor's id, or `boss`. */
  holder: string;
  name: string;
  workspace: string | null;
  /** Paths inside the workspace are relative. */
  resources: string[];
  state: "held" | "waiting";
  /** Names. */
  waitsFor: string[];
  since: number;
}

const thing = z
  .string()
  .trim()
  .min(1)
  .max(1000)
  .regex(/^\P{Cc}*$/u, "must be one line");
const things = z.array(thing).max(200);

/** Models also send one thing alone, or the list as a JSON string. */
const looseThings = z.preprocess((value) => {
  if (typeof value !== "string") return value;
  try {
    return value.startsWith('["') ? JSON.parse(value) : [value];
  } catch {
    return [value];
  }
}, things);

const holders = ["boss", ...sessions, "subagent"] as const;

export const claimsCommands = {
  claims: {
    help: "List who holds which paths, ports and locks, and who waits",
    input: noInput,
    callers: anyone,
    output: returns<ClaimView[]>(),
    repeatable: true,
    cli: { words: "claims" },
  },
  "claims.change": {
    help: "Release some things, then claim others",
    input: z
      .strictObject({ claim: looseThings.optional(), release: looseThings.optional() })
      .refine(({ claim, release }) => claim?.length || release?.length, "give claim or release"),
    callers: sessions,
    output: returns<{ claim: ClaimView | null; released: string[] }>(),
    tool: { name: "boss_claim", description: "Reserve paths, port:N or lock:name. A clash queues.", sequential: true },
  },
  "claims.take": {
    help: "Claim paths, port:<number> or lock:<name>. A clash exits with 1, and queues an agent",
    input: z.strictObject({
      what: things.min(1),
      wait: z.boolean().optional().describe("Return only once it is granted"),
    }),
    callers: holders,
    output: returns<ClaimView>(),
    repeatable: true,
    waits: true,
    cli: { words: "claim", positional: ["what..."] },
  },
  "claims.release": {
    help: "Give up the claims named, or all of them",
    input: z.strictObject({
      what: things.optional(),
      who: whoField.optional().describe("For the boss: whose claims"),
    }),
    callers: holders,
    output: returns<{ released: string[] }>(),
    cli: { words: "claims release", positional: ["what..."] },
  },
  "file.writing": {
    help: "Say that the calling agent is about to write a file",
    input: z.strictObject({ path: z.string().min(1).max(4096) }),
    callers: [...sessions, "subagent"],
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
