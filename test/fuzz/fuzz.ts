import * as fc from "fast-check";
import { test } from "vitest";

/** `FUZZ=100` tries a hundred times as many inputs, and `FUZZ_SEED` other ones. A failure prints its seed and input. */
const [scale, seed] = [Number(process.env.FUZZ ?? 1), Number(process.env.FUZZ_SEED ?? 1)];

export const fuzzTimeoutMs = 90_000 * scale;

/** Tries `holds` on generated inputs, and prints how many. */
export async function tryInputs(what, runs, arbitrary, holds) {
  let tried = 0;
  const counted = async (input) => {
    tried++;
    await holds(input);
  };
  const options = { seed, numRuns: Math.ceil(runs * scale), timeout: 30_000, includeErrorInReport: true };
  await fc.assert(fc.asyncProperty(arbitrary, counted), options);
  console.log(`fuzz: ${tried} inputs tried: ${what}`);
}

export const fuzz = (title, runs, arbitrary, holds) =>
  test(title, () => tryInputs(title, runs, arbitrary, holds), fuzzTimeoutMs);

/** Whoever decodes a frame hangs up on any of these. */
export const isBadFrame = ({ name, message }) =>
  ["Refusal", "ZodError"].includes(name) || message.includes("non-string keys");

/** The result, or null for a refusal. Any other error is a crash. */
export async function orRefused(decode, isRefusal = (error) => error.name === "Refusal") {
  try {
    return { value: await decode() };
  } catch (error) {
    if (!isRefusal(error) || !error.message) throw error;
    return null;
  }
}
