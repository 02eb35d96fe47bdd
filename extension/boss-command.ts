import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { printable } from "../src/protocol/printable.ts";
import { reasonOf } from "../src/protocol/refusal.ts";
import type { Membership } from "./membership.ts";

/** The command table and its parser are set up only when they are needed, and not before pi's first request. */
const loadBossLine = (): Promise<typeof import("./boss-line.ts")> => import("./boss-line.ts");

/** `/boss <words>` is `sb <words>`. Injected messages are custom ones, which pi never runs as commands. */
export function registerBossCommand(pi: ExtensionAPI, current: () => Membership | undefined): void {
  pi.registerCommand("boss", {
    description: "Lead this tab, or run an sb command (/boss help)",
    getArgumentCompletions: (typed) =>
      loadBossLine()
        .then(({ completionsOf }) => completionsOf(typed, current()))
        .catch(() => null),
    async handler(line, context) {
      const membership = current();
      if (!membership) {
        return context.ui.notify(
          "sb: this session stays out of the net (STRAW_BOSS=off, a one-shot run, or an ignored folder).",
          "warning",
        );
      }
      const [text, level] = await loadBossLine()
        .then(({ runLine }) => runLine(membership, line))
        .then(
          (answer) => [answer || "Done.", "info"] as const,
          (error: unknown) => [`sb: ${reasonOf(error)}`, "error"] as const,
        );
      membership.guarded(() => context.ui.notify(printable(text), level));
    },
  });
}
