import { inTime } from "../../src/protocol/in-time.ts";
import type { Feature, Membership } from "../membership.ts";

const patienceMs = 1000;

/** Git must be asked before the file changes, so a write waits for the server: briefly, and not while that hangs. */
function announceWrites(membership: Membership): void {
  let overdue = false;
  membership.untilEnd(
    membership.pi.on("tool_call", async ({ toolName, input }) => {
      const { path } = input as { path?: unknown };
      if ((toolName !== "write" && toolName !== "edit") || typeof path !== "string") return;
      if (!membership.line.connected || !membership.profile.position) return;
      const answered = (): true => {
        overdue = false;
        return true;
      };
      const told = membership.line.client.request("file.writing", { path }).then(answered, answered);
      if (!overdue) overdue = !(await inTime(patienceMs, told));
    }),
  );
}

export const claimsFeatures: readonly Feature[] = [announceWrites];
