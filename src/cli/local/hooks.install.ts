import { join } from "node:path";
import { heldTools, holdSeconds } from "../../protocol/fleet-names.ts";
import { nodeLine } from "../../protocol/node-program.ts";
import { shellQuote } from "../../protocol/shell-quote.ts";
import { isListening } from "../../protocol/start-server.ts";
import { keepOutOfGit } from "../claude/keep-out-of-git.ts";
import { type HookGroup, type Hooks, replaceHooks, settingsPath } from "../claude/settings-file.ts";
import type { LocalCall } from "../local-command.ts";

const daySeconds = 86_400;

function hooksFor(command: string): Hooks {
  const tell: HookGroup = { hooks: [{ type: "command", command, timeout: 10 }] };
  const listen = { type: "command", command: `${command} --listen`, timeout: daySeconds, asyncRewake: true };
  const tellAndListen: HookGroup = { hooks: [...(tell.hooks ?? []), listen] };
  const mayWait = {
    type: "command",
    command,
    timeout: holdSeconds,
    statusMessage: "Straw Boss; if this lasts, see sb queue and sb slots",
  };
  return {
    SessionStart: [tellAndListen],
    // A hook that begins to listen when a turn has failed wakes nobody. One that began with the turn does.
    UserPromptSubmit: [{ hooks: [mayWait, listen] }],
    PreToolUse: [{ matcher: heldTools, hooks: [mayWait] }],
    PostToolBatch: [{ hooks: [mayWait] }],
    PermissionRequest: [{ hooks: [{ type: "command", command, timeout: daySeconds }] }],
    PostToolUse: [tell],
    PostToolUseFailure: [tell],
    Notification: [{ matcher: "permission_prompt|elicitation_dialog", ...tell }],
    SubagentStop: [tell],
    Stop: [tellAndListen],
    StopFailure: [tell],
    Interrupt: [tell],
    SessionEnd: [tell],
  };
}

export default async function install({
  input,
  paths,
  dist,
  print,
}: LocalCall<{ project?: boolean }>): Promise<undefined> {
  const file = settingsPath(input.project);
  const folder = process.env.PI_CODING_AGENT_DIR ? `PI_CODING_AGENT_DIR=${shellQuote(paths.agent)} ` : "";
  const changed = replaceHooks(file, hooksFor(`${nodeLine([process.execPath, join(dist, "sb.cjs")], folder)} hook`));
  const ofGit = input.project ? await keepOutOfGit(file) : "";
  const start = (await isListening(paths.socket)) ? "" : " while the server runs (sb up)";
  print(
    { file, changed },
    `The hooks are ${changed ? "now" : "already"} in ${file}.${ofGit} New Claude Code sessions join${start}.`,
  );
}
