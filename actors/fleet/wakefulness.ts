import { autoChart } from "../../machines/auto/chart.ts";
import { slotChart } from "../../machines/slots/chart.ts";
import type { Subject } from "../core.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { isWorking, onWorkChange } from "./workforce.ts";

export interface WakefulnessParts {
  isAutoOn(): boolean;
  /** Whether a check runs, or waits to. */
  isChecking(): boolean;
  keepAwake(on: boolean): void;
}

/** Bridges the gaps between one agent's end and the next one's start. */
const lingerMs = 60_000;

/** Keeps the computer from idle sleep while agents work in auto mode. One that waits out a usage limit works. */
export function stayAwakeForWork(runtime: Runtime, parts: WakefulnessParts): Subject {
  let stopLooking: (() => void) | undefined;
  // Kept here, since asking can cost a read of the store, and each agent's every run would ask.
  let isAutoOn = false;
  const look = (): void => {
    stopLooking?.();
    isAutoOn = parts.isAutoOn();
    const isNeeded = isAutoOn && (parts.isChecking() || runtime.actors.all().some(isWorking));
    parts.keepAwake(isNeeded);
    stopLooking = isNeeded ? runtime.clock.after(lingerMs, look) : undefined;
  };
  runtime.onStep(autoChart, () => runtime.transaction.afterCommit(look));
  const workBegan = (): void => {
    if (!stopLooking && isAutoOn) runtime.transaction.afterCommit(look);
  };
  onWorkChange(runtime, (_, working) => working && workBegan());
  runtime.onStep(slotChart, workBegan);
  return { start: look };
}
