import { appendFileSync, readFileSync } from "node:fs";
import { isatty } from "node:tty";
import type { Client } from "../../protocol/client.ts";
import type { HookPayload } from "../../protocol/commands/claude.ts";
import { outsiderToken, tokenVariable } from "../../protocol/environment.ts";
import { inTime } from "../../protocol/in-time.ts";
import { isOnAgentsAccount } from "../../protocol/one-shot.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { shellQuote } from "../../protocol/shell-quote.ts";
import { staysOut } from "../../protocol/stays-out.ts";
import { dialogClosed } from "../claude/dialog-watch.ts";
import { accountToAgent } from "../claude/report-one-shot.ts";
import type { LocalCall } from "../local-command.ts";

/** Claude Code waits for most hooks, so a server that hangs is given no longer. */
const patienceMs = 2500;
/** With this exit code, a hook that Claude Code does not wait for wakes the model with its stderr. */
const wakeCode = 2;

const written = (stream: NodeJS.WriteStream, text: string): Promise<unknown> =>
  new Promise((resolve) => stream.write(text, resolve));

function readPayload(): HookPayload {
  try {
    // A tool's result can be large, and is never needed.
    const { tool_response: _, tool_calls: _calls, ...payload } = JSON.parse(new TextDecoder().decode(readFileSync(0)));
    if (typeof payload.hook_event_name === "string" && typeof payload.session_id === "string") return payload;
  } catch {
    // Refused below.
  }
  throw new Refusal(
    "bad-payload",
    "stdin must be a Claude Code hook payload: JSON with hook_event_name and session_id.",
  );
}

function isRequest({ hook_event_name: event, tool_name: tool }: HookPayload): boolean {
  return (
    event === "PermissionRequest" || (event === "PreToolUse" && (tool === "ExitPlanMode" || tool === "AskUserQuestion"))
  );
}

/** Exports variables to the session's shell. Only the hook of its start can. */
function exportToShell(assignment: string): void {
  const file = process.env.CLAUDE_ENV_FILE;
  if (file) appendFileSync(file, `export ${assignment}\n`, { mode: 0o600 });
}

const held = "held";

async function passOn(client: Client, payload: HookPayload, bin: string): Promise<typeof held | 0> {
  const ticket = Math.random().toString(36).slice(2);
  // Before the request, so that no item is shown while nobody watches its dialog.
  // A subagent in the background has none while its hook waits, so the dialog that closes would be another's.
  const closed = isRequest(payload) && !payload.agent_id && dialogClosed();
  const asked = client.request("claude.event", { payload, ticket });
  const reply = await (closed ? Promise.race([asked, closed]) : asked);
  if (reply === true) await client.request("claude.answeredInPane", { payload, ticket });
  if (typeof reply === "boolean") return 0;
  const { output, messages, token } = reply;
  if (output) await written(process.stdout, `${JSON.stringify(output)}\n`);
  if (messages) await client.request("claude.taken", { payload, ids: messages });
  if (token) exportToShell(`${tokenVariable}=${shellQuote(token)} PATH=${shellQuote(bin)}:"$PATH"`);
  return reply.held ? held : 0;
}

async function wake(client: Client, payload: HookPayload): Promise<number> {
  const text = await client.request("claude.listen", { payload });
  if (text === null) return 0;
  await written(process.stderr, text);
  return wakeCode;
}

/** Whatever goes wrong with the server, this prints nothing, so that Claude Code goes on as without the hook. */
export default async function hook({
  input,
  paths,
  withServer,
}: LocalCall<{ listen?: boolean }>): Promise<number | undefined> {
  if (isatty(0)) throw new Refusal("bad-payload", "Claude Code runs this. Set that up with: sb hooks install");
  const payload = readPayload();
  const oneShot = process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk-") ?? false;
  const cwd = process.env.CLAUDE_PROJECT_DIR ?? payload.cwd ?? process.cwd();
  // Whether it stays out or the server is down, its `sb` is not the boss's. A session that joins gets its own token.
  if (payload.hook_event_name === "SessionStart" && !input.listen && !process.env[tokenVariable])
    exportToShell(`${tokenVariable}=${outsiderToken}`);
  // Not under the Agent SDK, where the token may be that of another member in the same process.
  if (process.env.CLAUDE_CODE_ENTRYPOINT === "sdk-cli" && !input.listen && isOnAgentsAccount(paths, cwd))
    await accountToAgent(withServer, payload, patienceMs);
  if (staysOut(paths, { cwd, oneShot }) || (oneShot && input.listen)) return 0;
  if (input.listen) return withServer(({ client }) => wake(client, payload), { waits: true }).catch(() => 0);
  const waits = isRequest(payload);
  for (;;) {
    const told = withServer(({ client }) => passOn(client, payload, paths.bin), { waits }).catch(() => 0);
    const outcome = await (waits ? told : inTime(patienceMs, told));
    if (outcome !== held) return 0;
    const waited = withServer(({ client }) => client.request("claude.wait", { payload }), { waits: true });
    if (await waited.catch(() => "lost")) return 0;
  }
}
