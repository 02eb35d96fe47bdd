/** Held by a unit for its opening and its main, also after they have ended. */
export const ownedKey = (actor: string): string => `unit-of:${actor}`;

/** Who dispatched a unit. */
export interface Owned {
  team: string;
  controller: string;
}
