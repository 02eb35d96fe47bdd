import type { Runtime } from "../runtime/runtime.ts";
import { timeLimit, until } from "../runtime/until.ts";

/** How long a pi that the last server may have started gets to show itself. */
const adoptionMs = 3000;

/** For a job that starts a pi, and may be running `again`: whether its actor still waits in `state` for one. */
export async function needsStart(runtime: Runtime, id: string, state: string, again: boolean): Promise<boolean> {
  const hasMovedOn = (): boolean => !runtime.actors.get(id)?.active.has(state);
  return !(again ? await until(runtime, hasMovedOn, timeLimit(runtime.clock, adoptionMs)) : hasMovedOn());
}
