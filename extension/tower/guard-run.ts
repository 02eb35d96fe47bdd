import { reasonOf } from "../../src/protocol/refusal.ts";
import type { Membership } from "../membership.ts";
import { processFacts } from "../process-facts.ts";

const textOf = (content: readonly { type: string; text?: string }[]): string =>
  content.map(({ type, text }) => (type === "text" ? text : "")).join("");

/** In a tower's or the head's run, the server vets each call and counts each turn. Without its answer, it is no. */
export function guardRun(membership: Membership): void {
  const { pi, context } = membership;
  if (!processFacts.launch) return;
  const isRun = (): boolean => membership.profile.position === "tower" || membership.profile.position === "head";

  membership.on("profile", () => {
    if (!isRun() || (context.model && context.modelRegistry.hasConfiguredAuth(context.model))) return;
    console.error("sb: pi has no model with a key here. Log in to pi, or set towerModel in config.json.");
    process.exit(1);
  });
  membership.untilEnd(
    // A spare has no position yet, and nothing of a run is worth keeping warm.
    pi.on("cache_warming_decision", () => (isRun() || !membership.profile.position ? { action: "stop" } : undefined)),
    pi.on("tool_call", async ({ toolCallId: id, toolName: tool, input }, { signal }) => {
      if (!isRun()) return undefined;
      return membership.call("run.vet", { id, tool, input }, { signal }).then(
        () => undefined,
        (error: unknown) => ({ block: true, reason: `sb: ${reasonOf(error)}` }),
      );
    }),
    pi.on("turn_end", async ({ message, toolResults }) => {
      if (!isRun() || message.role !== "assistant") return;
      const isClosing = toolResults.every(({ toolName, isError }) => toolName === "tower_done" && !isError);
      const said = isClosing ? textOf(message.content).trim() : "";
      const { goOn } = await membership.line.client.request("run.turn", { said }).catch(() => ({ goOn: true }));
      if (!goOn) context.abort();
    }),
  );
}
