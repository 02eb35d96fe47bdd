import { setImmediate as nextTick } from "node:timers/promises";
import type { Membership } from "./membership.ts";

const farewellMs = 500;
const deadlySignals = ["SIGTERM", "SIGHUP"] as const;

/**
 * Returns what to run when pi quits. pi says "quit" for a signal and a lost terminal too, but those are
 * deaths, after which a session's children work on.
 */
export function prepareFarewell(membership: Membership): () => Promise<void> {
  let signalled = false;
  const note = (): void => {
    signalled = true;
  };
  for (const signal of deadlySignals) {
    process.on(signal, note);
    membership.untilEnd(() => process.off(signal, note));
  }
  return async () => {
    // pi's own signal handler runs first, and has led here before ours has run.
    await nextTick();
    const { stdin, stdout } = process;
    const lostTerminal = membership.context.mode === "tui" && (stdin.readableEnded || stdin.errored || stdout.errored);
    if (signalled || lostTerminal || !membership.line.connected) return;
    await membership.line.client
      .request("session.quit", {}, { signal: AbortSignal.timeout(farewellMs) })
      .catch(() => {});
  };
}
