import { createAtom, useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";

const clock = createAtom(0);
setInterval(() => document.hidden || clock.set(Date.now()), 5000);

/** Coarser than the age that `sb` prints: seconds would have every young row drawn again at each tick. */
function ageOf(since: number): string {
  const minutes = Math.floor((Date.now() - since) / 60_000);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes}m`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

/** How long ago, kept current. */
export function Age({ since }: { since: number }): JSX.Element {
  return <time class="age">{useSelector(clock, () => ageOf(since))}</time>;
}

/** Changes every few seconds while the tab is shown. */
export const useTick = (): number => useSelector(clock, (now) => now);
