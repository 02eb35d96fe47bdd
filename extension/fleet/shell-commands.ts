import { Refusal } from "../../src/protocol/refusal.ts";
import { shellQuote } from "../../src/protocol/shell-quote.ts";
import { heavyPatternOf, removesWorktree } from "../../src/protocol/shell-words.ts";
import type { Membership } from "../membership.ts";

const patienceMs = 5000;

/** Gives the shell its worktree's ports, puts heavy commands in a slot, and has a worktree's removal vetted. */
export function mindShellCommands(membership: Membership): void {
  const { pi, line } = membership;
  let heavy: string[] = [];
  // The patterns come a moment after the welcome, and a quick model's first command must not slip past them.
  const known = Promise.withResolvers<void>();
  membership.onPush("variables", (variables) => Object.assign(process.env, variables));
  membership.onPush("heavy", (patterns) => {
    heavy = patterns;
    known.resolve();
  });
  membership.untilEnd(
    pi.on("tool_call", async ({ toolName, input }) => {
      const call = input as { command?: unknown };
      const { command } = call;
      if (toolName !== "bash" || typeof command !== "string") return undefined;
      if (!line.connected || !membership.profile.position) return undefined;
      if (removesWorktree(command)) {
        const vetted = line.client.request("worktree.vet", { command }, { signal: AbortSignal.timeout(patienceMs) });
        const error: unknown = await vetted.catch((thrown: unknown) => thrown);
        if (error instanceof Refusal && error.code === "worktree-in-use")
          return { block: true, reason: `sb: ${error.message}` };
      }
      const impatience = setTimeout(known.resolve, patienceMs);
      await known.promise;
      clearTimeout(impatience);
      const pattern = heavyPatternOf(command, heavy);
      // `$0` is the shell that pi chose.
      if (pattern) call.command = `sb slot --or-run --label=${shellQuote(pattern)} -- "$0" -c ${shellQuote(command)}`;
      return undefined;
    }),
  );
}
