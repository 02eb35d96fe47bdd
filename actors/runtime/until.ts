import type { Runtime } from "./runtime.ts";

/** Resolves with true once `holds` does, looking after each commit; with false if the signal aborts first. */
export function until({ transaction }: Runtime, holds: () => boolean, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const look = (): void => {
      const held = holds();
      if (!held && !signal.aborted) return;
      stop();
      signal.removeEventListener("abort", look);
      resolve(held);
    };
    const stop = transaction.onCommit(look);
    signal.addEventListener("abort", look);
    look();
  });
}
