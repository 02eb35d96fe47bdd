import { agentManifest } from "../../src/protocol/agent-manifest.ts";
import type { Membership } from "../membership.ts";

/** Tools that wait by design, for the boss or for another agent. */
const patientTools = new Set(agentManifest.commands.flatMap(({ tool, waits }) => (tool && waits ? tool.name : [])));

/** Notes progress, which costs a clock read, and says how long ago it was when the server asks. */
export function answerProbes(membership: Membership): void {
  const { pi } = membership;
  const calls = new Map<string, { name: string; since: number }>();
  let progressAt = performance.now();
  const progress = (): void => {
    progressAt = performance.now();
  };
  // Time under a hold is neither silence nor a tool's.
  let wasHeld = false;
  membership.onPush("hold", (hold) => {
    if (wasHeld) for (const call of calls.values()) call.since = performance.now();
    if (wasHeld) progress();
    wasHeld = hold !== null;
  });
  membership.onPush("probe", () => {
    const running = [...calls.values()];
    if (running.some(({ name }) => patientTools.has(name))) progress();
    const oldest = running.find(({ name }) => !patientTools.has(name));
    const now = performance.now();
    const tool = oldest ? { name: oldest.name.slice(0, 200), ms: now - oldest.since } : null;
    membership.tell("agent.pulse", () => ({ quietMs: now - progressAt, tool }));
  });
  membership.untilEnd(
    pi.on("turn_start", () => {
      calls.clear();
      progress();
    }),
    pi.on("message_update", progress),
    pi.on("ui_prompt_end", progress),
    pi.on("tool_execution_update", progress),
    pi.on("tool_execution_start", ({ toolCallId, toolName }) => {
      calls.set(toolCallId, { name: toolName, since: performance.now() });
      progress();
    }),
    pi.on("tool_execution_end", ({ toolCallId }) => {
      calls.delete(toolCallId);
      progress();
    }),
  );
}
