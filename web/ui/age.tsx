import { createAtom, useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { lasting } from "../../machines/words.ts";

const clock = createAtom(0);
setInterval(() => document.hidden || clock.set(Date.now()), 5000);

/** Without seconds, which would have every young row drawn again at each tick. */
function ageOf(since: number): string {
  const ms = Date.now() - since;
  return ms < 60_000 ? "now" : lasting(ms).replace(/^\d+s$/, "1m");
}

/** How long ago, kept current. */
export function Age({ since }: { since: number }): JSX.Element {
  return <time class="age">{useSelector(clock, () => ageOf(since))}</time>;
}

/** Changes every few seconds while the tab is shown. */
export const useTick = (): number => useSelector(clock, (now) => now);
