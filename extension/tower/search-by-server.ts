import { reasonOf } from "../../src/protocol/refusal.ts";
import type { Membership } from "../membership.ts";
import { processFacts } from "../process-facts.ts";

const searches = ["grep", "find", "ls"];

/** In a tower's run the server answers grep, find and ls, since it knows which files the run may see. */
export function searchByServer(membership: Membership): void {
  const { pi } = membership;
  if (!processFacts.launch) return;
  const isTower = (): boolean => membership.profile.position === "tower";
  let isReplaced = false;

  // pi's own would start rg or fd, and download them first where they are missing.
  membership.on("profile", ({ allowedTools }) => {
    if (!isTower() || isReplaced) return;
    isReplaced = true;
    for (const { name, description, parameters } of pi.getAllTools()) {
      if (!searches.includes(name) || !allowedTools?.includes(name)) continue;
      pi.registerTool({
        name,
        label: name,
        description,
        parameters,
        execute: async () => ({ content: [], details: {} }),
      });
    }
  });
  membership.untilEnd(
    // Here and not in `execute`, so that it also holds where another extension's tool has the name.
    pi.on("tool_result", async ({ toolName: tool, input }) => {
      if (!isTower() || !searches.includes(tool)) return undefined;
      const [text, isError] = await membership.call("run.search", { tool, input }).then(
        ({ result }) => [String(result), false] as const,
        (error: unknown) => [`sb: ${reasonOf(error)}`, true] as const,
      );
      return { content: [{ type: "text", text }], details: {}, isError };
    }),
  );
}
