import type { HookPayload } from "../../protocol/commands/claude.ts";
import { reportOneShot } from "../../protocol/one-shot.ts";
import type { Paths } from "../../protocol/paths.ts";

const beforeRequest = new Set(["UserPromptSubmit", "PostToolBatch"]);
const afterSpending = new Set(["Stop", "StopFailure", "SessionEnd"]);

/** `claude -p` stays out of the net. In an agent's shell it spends on that agent's account, and is held with it. */
export async function accountToAgent(paths: Paths, payload: HookPayload, patienceMs: number): Promise<void> {
  const { hook_event_name: event, source, transcript_path: transcript = null } = payload;
  const isBeforeRequest = beforeRequest.has(event);
  const isResumed = event === "SessionStart" && (source === "resume" || source === "fork");
  if (!isBeforeRequest && !isResumed && !afterSpending.has(event)) return;
  const report = { program: "claude", transcript, ...(isResumed && { since: Date.now() }) } as const;
  await reportOneShot(paths, report, { patienceMs, isBeforeRequest });
}
