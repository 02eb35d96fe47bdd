import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { Subject } from "../../actors/core.ts";
import { type Holds, isPaused } from "../../actors/fleet/holds.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { breakerChart } from "../../machines/spend/breaker-chart.ts";
import { budgetChart } from "../../machines/spend/budget-chart.ts";
import { holdMarker } from "../protocol/hold-marker.ts";
import type { Paths } from "../protocol/paths.ts";

/** Tells a pi that starts whether its first request should wait for the server's word. */
export function markHolds(runtime: Runtime, holds: Holds, paths: Paths): Subject {
  const { actors, log } = runtime;
  const marker = holdMarker(paths);
  const mark = (): void => {
    const isAnyoneHeld =
      isPaused(runtime) ||
      actors.living(breakerChart).length > 0 ||
      actors.living(budgetChart).some(({ active }) => active.has("open.exhausted"));
    try {
      if (!isAnyoneHeld) rmSync(marker, { force: true });
      else if (!existsSync(marker)) writeFileSync(marker, "", { mode: 0o600 });
    } catch (err) {
      log.warn({ err }, "could not mark the holds");
    }
  };
  holds.onChange(mark);
  return { start: mark };
}
