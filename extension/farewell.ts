import { setImmediate as nextTick } from "node:timers/promises";
import type { InputOf } from "../src/protocol/client.ts";
import type { Membership } from "./membership.ts";

const farewellMs = 500;
const deadlySignals = ["SIGTERM", "SIGHUP"] as const;

export async function sayQuit({ line }: Membership, input: InputOf<"session.quit">): Promise<void> {
  if (line.connected)
    await line.client.request("session.quit", input, { signal: AbortSignal.timeout(farewellMs) }).catch(() => {});
}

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
    if (!signalled && !lostTerminal) await sayQuit(membership, {});
  };
}
