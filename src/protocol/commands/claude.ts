import * as z from "zod";
import { anyone, type CommandTable, returns } from "../command.ts";
import { noInput } from "../fields.ts";

/** The fields of Claude Code's hook input that are read. Any other is dropped. */
const hookPayload = z.object({
  hook_event_name: z.string(),
  session_id: z.string().min(1).max(200),
  transcript_path: z.string().nullish(),
  cwd: z.string().nullish(),
  /** Only inside one of Claude Code's own subagents. */
  agent_id: z.string().max(200).nullish(),
  source: z.string().nullish(),
  reason: z.string().nullish(),
  prompt: z.string().nullish(),
  prompt_id: z.string().max(200).nullish(),
  tool_use_id: z.string().max(200).nullish(),
  tool_name: z.string().nullish(),
  tool_input: z.record(z.string(), z.unknown()).nullish(),
  message: z.string().nullish(),
  notification_type: z.string().nullish(),
  last_assistant_message: z.string().nullish(),
  background_tasks: z.array(z.object({ status: z.string().optional() })).nullish(),
  session_crons: z.array(z.unknown()).nullish(),
  error: z.unknown().optional(),
  error_details: z.unknown().optional(),
});

export type HookPayload = z.output<typeof hookPayload>;

export interface HookReply {
  /** For the hook's stdout. */
  output: {
    hookSpecificOutput?: { hookEventName: string } & Record<string, unknown>;
    /** Ends the turn. */
    continue?: false;
    stopReason?: string;
  } | null;
  /** The messages in that output, to be confirmed once it is written. */
  messages?: string[];
  /** For the session's shell. */
  token?: string;
  /** The session must wait here. Call `claude.wait`, then send the event again. */
  held?: true;
}

const ticket = z.string().min(1).max(64);
/** The hook's parent proves which session calls, so anyone may try. */
const fromHook = { callers: anyone, repeatable: true };

const settingsFile = z.strictObject({
  project: z.boolean().optional().describe("This project's .claude/settings.local.json, not the user's settings"),
});
const editsSettings = {
  input: settingsFile,
  callers: anyone,
  output: returns<{ file: string; changed: boolean }>(),
} as const;

export const claudeCommands = {
  hook: {
    help: "For Claude Code: read one hook payload on stdin, and print the hook's response",
    input: noInput.extend({
      listen: z.boolean().optional().describe("Wait for a message, and wake the session with it"),
    }),
    callers: anyone,
    output: returns<null>(),
    cli: { words: "hook", local: "only", ownTerminal: true },
  },
  "hooks.install": {
    ...editsSettings,
    help: "Add Straw Boss's hooks to Claude Code's settings",
    cli: { words: "hooks install", local: "only" },
  },
  "hooks.remove": {
    ...editsSettings,
    help: "Take Straw Boss's hooks out of Claude Code's settings",
    cli: { words: "hooks remove", local: "only" },
  },
  "claude.event": {
    ...fromHook,
    help: "Take one of Claude Code's hook events. A request waits for its answer",
    input: z.object({ payload: hookPayload, ticket }),
    output: returns<HookReply>(),
    waits: true,
  },
  "claude.wait": {
    ...fromHook,
    help: "Wait until a Claude Code session is no longer held at this event",
    input: z.object({ payload: hookPayload }),
    output: returns<null>(),
    waits: true,
  },
  "claude.listen": {
    ...fromHook,
    help: "Wait for the messages that should wake a Claude Code session",
    input: z.object({ payload: hookPayload }),
    output: returns<string | null>(),
    waits: true,
  },
  "claude.taken": {
    ...fromHook,
    help: "Confirm that a hook has handed messages to its session",
    input: z.object({ payload: hookPayload, ids: z.array(z.string()) }),
    output: returns<null>(),
  },
  "claude.answeredInPane": {
    ...fromHook,
    help: "Say that a request was answered in Claude Code itself",
    input: z.object({ payload: hookPayload, ticket }),
    output: returns<null>(),
  },
} satisfies CommandTable;
