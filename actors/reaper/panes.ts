import type { PaneRef } from "../../machines/hosts/pane.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Runtime } from "../runtime/runtime.ts";

/**
 * A finished child's pane closes when its result is delivered, which may be never: its launcher can rest, or be gone.
 * The result is on disk and the pi has ended, so nothing is lost by closing the pane after a while.
 */
export function reapPanes(runtime: Runtime, close: (pane: PaneRef) => Promise<void>, afterMinutes: number): void {
  const due = runtime.timers.topic<PaneRef>("finished-pane", (pane) =>
    runtime.transaction.afterCommit(() => void close(pane)),
  );
  runtime.onStep(subagentChart, ({ before, actor: { id, ended, context } }) => {
    if (ended && context.pane && !before?.ended) due.set(id, afterMinutes * 60_000, context.pane);
    else if (before?.ended && before.context.pane && !context.pane) due.clear(id);
  });
}
