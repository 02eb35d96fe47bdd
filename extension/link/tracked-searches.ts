import { reasonOf } from "../../src/protocol/refusal.ts";
import type { Membership } from "../membership.ts";
import { processFacts } from "../process-facts.ts";

const searches = ["grep", "find", "ls"];

/** In a teammate's run, the server's search of tracked files takes the place of the tool's own result. */
export function searchOnlyTracked(membership: Membership): void {
  if (!processFacts.launch) return;
  membership.untilEnd(
    membership.pi.on("tool_result", async ({ toolName: tool, input }) => {
      if (membership.profile.position !== "tower" || !searches.includes(tool)) return undefined;
      const [text, isError] = await membership.call("link.search", { tool, input }).then(
        ({ result }) => [result as string | null, false] as const,
        (error: unknown) => [`sb: ${reasonOf(error)}`, true] as const,
      );
      return text === null ? undefined : { content: [{ type: "text", text }], details: {}, isError };
    }),
  );
}
