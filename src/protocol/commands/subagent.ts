import * as z from "zod";
import type { ActorView } from "../../../machines/actor-view.ts";
import type { Worktree } from "../../../machines/subagent/types.ts";
import { type CommandTable, returns, sessions } from "../command.ts";
import { nameField, noInput, orJson, textField } from "../fields.ts";

const optionalText = z.string().trim().max(1000).optional();

/** What only the calling pi knows. Its extension adds this to the model's arguments. */
const launcherFacts = z.object({
  model: z.string().nullable(),
  models: z.array(z.string()),
  trusted: z.boolean().nullable(),
});

export const subagentCommands = {
  "subagent.start": {
    help: "Start a child on one task",
    input: z.object({
      name: nameField,
      task: textField,
      agent: optionalText.describe("Role: worker, scout, planner, reviewer, watchdog, or the user's own"),
      model: optionalText,
      cwd: optionalText,
      worktree: orJson(z.union([z.object({ branch: optionalText, base: optionalText }), z.boolean()])).optional(),
      launcher: launcherFacts,
    }),
    callers: sessions,
    output: returns<ActorView & { worktree: Worktree | null }>(),
    tool: {
      name: "subagent",
      description: "Start a child on one task; returns at once. A worker gets its own worktree and branch.",
      hidden: ["launcher"],
    },
  },
  "subagent.resume": {
    help: "Continue a child that has ended",
    input: z.object({ name: nameField, message: z.string().optional() }),
    callers: sessions,
    output: returns<ActorView>(),
    tool: { name: "subagent_resume", description: "Continue an ended child." },
  },
  "subagent.interrupt": {
    help: "Stop a child, so that it can be resumed",
    input: z.object({ name: nameField }),
    callers: sessions,
    output: returns<ActorView>(),
    tool: { name: "subagent_interrupt", description: "Stop a child." },
  },
  "subagent.list": {
    help: "List the caller's children, and the roles that it can start",
    input: noInput,
    callers: sessions,
    output: returns<{ children: ActorView[]; roles: { name: string; description: string }[]; problems: string[] }>(),
    repeatable: true,
    tool: { name: "subagents_list", description: "Your children and the roles." },
  },
} satisfies CommandTable;
