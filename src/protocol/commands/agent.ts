import * as z from "zod";
import { activities, type Profile } from "../../../machines/agent.ts";
import { anyone, type CommandTable, returns } from "../command.ts";

export interface Welcome {
  /** Null unless the hello came from an agent. */
  agent: { id: string; token: string; profile: Profile } | null;
}

/** The first request of every connection on the socket. */
export const helloInput = z.object({
  pid: z.int().positive(),
  cwd: z.string(),
  env: z.record(z.string(), z.string()),
  /** The caller's own. A server that is older hands over to it. */
  package: z.object({ version: z.string(), dist: z.string() }).optional(),
  agent: z
    .object({
      program: z.enum(["pi", "claude"]).default("pi"),
      sessionId: z.string().min(1).max(200),
      transcript: z.string().nullable().default(null),
      name: z.string().nullable().default(null),
      newConversation: z.boolean().default(false),
      /** For a program that holds several sessions in one process. */
      sharesProcess: z.boolean().default(false),
      /** The value of the launch variable, for a pi that the net started. */
      launch: z.string().optional(),
      /** When its process began, and so how fresh its environment is. */
      startedAt: z.number().optional(),
      /** How to start this same pi again. */
      command: z.array(z.string()).min(1).optional(),
    })
    .optional(),
});

export type Hello = z.input<typeof helloInput>;

export const agentCommands = {
  "agent.report": {
    help: "State what the calling agent is doing",
    input: z.object({ activity: z.enum(activities), dialog: z.string().max(200).nullable() }),
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
  },
  "agent.delivered": {
    help: "Confirm that messages are in the calling agent's session file",
    input: z.object({ ids: z.array(z.string()) }),
    callers: anyone,
    output: returns<null>(),
    repeatable: true,
  },
} satisfies CommandTable;
