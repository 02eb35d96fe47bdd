/** Ways to decide a queue of cars, given which are bad. Each returns its rounds of checks. */
import { simulateTrain } from "../train/simulate-train.ts";

export const serial = (bad) => bad.length;

/** Checks a batch; if it fails, each half in turn. */
export function bors(bad) {
  if (bad.length === 1 || !bad.includes(true)) return 1;
  const half = Math.ceil(bad.length / 2);
  return 1 + bors(bad.slice(0, half)) + bors(bad.slice(half));
}

/** Checks the first four prefixes side by side. Those behind a failure start again. */
export function zuul(bad) {
  if (bad.length === 0) return 0;
  return 1 + zuul(bad.slice(bad.slice(0, 4).indexOf(true) + 1 || 4));
}

/** Checks of the base count as rounds too. */
export function ours(bad, options) {
  const { decided, context } = simulateTrain(bad, options);
  if (String(decided) !== String(bad)) throw new Error(`the train decided ${decided} for ${bad}`);
  return context.round;
}
