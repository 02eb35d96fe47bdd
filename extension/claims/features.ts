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
      if (overdue || !membership.line.connected || !membership.profile.position) return;
      const told = membership.line.client.request("file.writing", { path }).catch(() => null);
      if ((await inTime(patienceMs, told)) !== undefined) return;
      overdue = true;
      void told.then(() => {
        overdue = false;
      });
    }),
  );
}

export const claimsFeatures: readonly Feature[] = [announceWrites];
