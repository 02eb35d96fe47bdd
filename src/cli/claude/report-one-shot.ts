import type { HookPayload } from "../../protocol/commands/claude.ts";
import { reportOneShot, type WithServer } from "../../protocol/one-shot.ts";

const beforeRequest = new Set(["UserPromptSubmit", "PostToolBatch"]);
const afterSpending = new Set(["Stop", "StopFailure", "SessionEnd"]);

/** `claude -p` stays out of the net. In an agent's shell it spends on that agent's account, and is held with it. */
export async function accountToAgent(withServer: WithServer, payload: HookPayload, patienceMs: number): Promise<void> {
  const { hook_event_name: event, source, transcript_path: transcript = null } = payload;
  const isBeforeRequest = beforeRequest.has(event);
  const isResumed = event === "SessionStart" && (source === "resume" || source === "fork");
  if (!isBeforeRequest && !isResumed && !afterSpending.has(event)) return;
  const report = { program: "claude", transcript, ...(isResumed && { since: Date.now() }) } as const;
  await reportOneShot(withServer, report, { patienceMs, isBeforeRequest });
}
