import * as z from "zod";
import type { ActorView } from "../../../machines/actor-view.ts";
import { type Todo, todoStatuses } from "../../../machines/session/todos.ts";
import { duties } from "../../../machines/session/types.ts";
import { anyone, type CommandTable, returns, sessions } from "../command.ts";
import { nameField, noInput, orJson, whoField } from "../fields.ts";

const metadata = z
  .record(z.string(), z.unknown())
  .refine((value) => JSON.stringify(value).length <= 2000, "is too long");
const subject = z.strictObject({ who: whoField.optional().describe("A session; by default the one that calls") });

export const sessionCommands = {
  "session.promote": {
    help: "Make a session its tab's main. From the boss, this displaces the present one",
    input: subject,
    callers: ["boss", ...sessions],
    output: returns<ActorView>(),
    cli: { words: "promote", positional: ["who"] },
    tool: { name: "boss_promote", description: "Become this tab's main.", hidden: ["who"] },
  },
  "session.status": {
    help: "Show the caller's place in the net, and its workspace's agents",
    input: noInput,
    callers: sessions,
    output: returns<{ self: ActorView; others: ActorView[] }>(),
    repeatable: true,
    tool: { name: "boss_status", description: "Your position and the agents near you." },
  },
  "session.rename": {
    help: "Rename a session",
    input: subject.extend({ name: nameField }),
    callers: ["boss", ...sessions],
    output: returns<ActorView>(),
    cli: { words: "rename", positional: ["name..."] },
    tool: { name: "boss_rename", description: "Rename yourself.", hidden: ["who"] },
  },
  "session.duty": {
    help: "Change a main's duty",
    input: subject.extend({ duty: z.enum(duties), reason: z.string().trim().min(1).max(300) }),
    callers: ["boss", "main"],
    output: returns<ActorView>(),
    cli: { words: "duty", positional: ["duty", "reason..."] },
    tool: {
      name: "boss_duty",
      description: "Change your duty. integrator minds the project's trains; standing minds one system with no end.",
      hidden: ["who"],
    },
  },
  "session.todo": {
    help: "Keep the caller's plan",
    // Not strict: models add fields that other todo tools have.
    input: z.object({
      action: z.enum(["create", "update", "list", "get", "delete", "clear"]),
      id: z.int().optional(),
      subject: z.string().trim().min(1).max(300).optional(),
      description: z.string().max(4000).optional(),
      status: z.enum(todoStatuses).optional(),
      owner: z.string().max(64).optional().describe("Subagent name"),
      blockedBy: orJson(z.array(z.int()).max(200)).optional(),
      metadata: orJson(metadata)
        .optional()
        .describe("{graph: single-loop | fan-out/fan-in | orchestrator-worker, anchor}"),
    }),
    callers: sessions,
    output: returns<{ tasks: Todo[] }>(),
    tool: { name: "todo", description: "Your plan.", sequential: true },
  },
  "session.leave": {
    help: "Take a session out of the net",
    input: subject,
    // Outside the net no budget, breaker or pause holds it.
    callers: ["boss"],
    output: returns<ActorView>(),
    cli: { words: "leave", positional: ["who"] },
  },
  "session.join": {
    help: "Bring a session that left back into the net",
    input: subject,
    callers: anyone,
    output: returns<ActorView>(),
    cli: { words: "join", positional: ["who"] },
  },
  "session.quit": {
    help: "Say that the calling session ends on purpose",
    input: z.strictObject({
      switched: z.boolean().optional().describe("Its pi goes on in a session that stays out of the net"),
    }),
    callers: sessions,
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
