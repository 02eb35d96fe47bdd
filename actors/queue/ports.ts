import type { Actor } from "../runtime/actor.ts";

/** What the queue needs to know of the rest of the net. */
export interface Surroundings {
  hasFocus(actor: string): Promise<boolean>;
  /** Cars, and agents that wait for its claims. */
  waitingOn(actor: Actor): number;
}
