import type { BackOff } from "../back-off.ts";

/** Between a train's tries after a setback, and between a held or blocked train's looks at the world. */
export const pauses: BackOff = { firstMs: 1000, longestMs: 30_000 };

/** After a try that wrote the user's files and took them back, which wakes every watcher and editor on them. */
export const pausesAfterWriting: BackOff = { firstMs: 60_000, longestMs: 30 * 60_000 };

/** How many pauses it takes before it calls the boss: 7 s in all, and 5 minutes. */
export const pausesFor = { mishap: 3, "full-disk": 14 };
export const noPauses = { mishap: 0, "full-disk": 0 };

/**
 * A second run for each bad car costs a long train a fifth more rounds, unless bad cars are rare.
 * So it is spared above both of these.
 */
export const secondRunUpTo = { cars: 16, failureRate: 0.02 };
