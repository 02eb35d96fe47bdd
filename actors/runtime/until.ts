import type { Clock } from "./ports.ts";
import type { Runtime } from "./runtime.ts";

/** `AbortSignal.timeout`, by the runtime's clock. */
export function timeLimit(clock: Clock, ms: number): AbortSignal {
  const limit = new AbortController();
  clock.after(ms, () => limit.abort());
  return limit.signal;
}

/** Resolves with true once `holds` does, looking after each commit; with false if the signal aborts first. */
export function until({ transaction }: Runtime, holds: () => boolean, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const look = (): void => {
      try {
        const held = holds();
        if (!held && !signal.aborted) return;
        resolve(held);
      } catch (error) {
        // Thrown from an abort listener, it would end the server.
        reject(error);
      }
      stop();
      signal.removeEventListener("abort", look);
    };
    const stop = transaction.onCommit(look);
    signal.addEventListener("abort", look);
    // What it waits on may have been made in the open batch, and go with that.
    transaction.committed().catch(look);
    look();
  });
}
