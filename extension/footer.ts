import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../src/protocol/printable.ts";
import type { Membership } from "./membership.ts";

/** The session's position in pi's footer, and one hint the first time that any pi joins. */
export function showFooter(membership: Membership): void {
  const { context, paths, line } = membership;
  const show = (text: string): void => context.ui.setStatus("straw-boss", `sb: ${printable(text)}`);
  membership.on("profile", ({ footer }) => show(footer));
  membership.on("down", ({ code, message }) =>
    show(line.isStopped() ? "stopped" : code === "no-server" ? "reconnecting" : message),
  );
  membership.on("welcome", () => {
    const hinted = join(paths.state, "hinted");
    if (context.mode !== "tui" || existsSync(hinted)) return;
    writeFileSync(hinted, "", { mode: 0o600 });
    context.ui.notify(
      "Joined the Straw Boss net. /boss leads this tab, /boss gui shows the net, /boss leave opts out.",
      "info",
    );
  });
}
