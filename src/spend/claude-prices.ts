import type { Amounts } from "../../machines/spend/amounts.ts";

/** Dollars for a million tokens. A cache write costs 1.25 times the input, and twice if it lasts an hour. */
type Price = readonly [input: number, output: number, cacheRead: number];

/**
 * Claude Code writes no price beside a call. These are the list prices of pi's catalogue, and a test compares them.
 * A model that is missing counts as unpriced until Claude Code's own total is booked.
 */
export const claudePrices: Readonly<Record<string, Price>> = {
  "fable-5": [10, 50, 1],
  "fable-5-1": [10, 50, 0.25],
  "fable-5-2": [8, 40, 0.2],
  "haiku-4-5": [1, 5, 0.1],
  "haiku-5-5": [0.1, 0.5, 0.01],
  "opus-4-5": [5, 25, 0.5],
  "opus-4-6": [5, 25, 0.5],
  "opus-4-7": [5, 25, 0.5],
  "opus-4-8": [5, 25, 0.5],
  "opus-5": [5, 25, 0.5],
  "opus-5-5": [4, 20, 0.2],
  "opus-5-6": [4, 20, 0.2],
  "sonnet-4-6": [3, 15, 0.3],
  "sonnet-5": [2, 10, 0.2],
  "sonnet-5-5": [2, 10, 0.1],
  "sonnet-5-6": [2, 10, 0.1],
};

/** For a whole call whose prompt, cached or not, has more tokens than `above`. */
const longPrompts: Readonly<Record<string, { above: number; price: Price }>> = {
  "haiku-5-5": { above: 100_000, price: [0.5, 2.5, 0.05] },
};

/** Without what a cloud puts before a model's name, and a date after it. */
const listedName = /claude-([a-z]+(?:-\d\d?(?!\d))+)/;

export type Tokens = Pick<Amounts, "input" | "output" | "cacheRead" | "cacheWrite">;

/** `longWrite` is the part of the cache write that lasts an hour. Zero for a model that is not listed. */
export function claudeCost(model: string, tokens: Tokens, longWrite: number): number {
  const name = model.match(listedName)?.[1] ?? "";
  const long = longPrompts[name];
  const isLong = long && tokens.input + tokens.cacheRead + tokens.cacheWrite > long.above;
  const [input = 0, output = 0, cacheRead = 0] = (isLong ? long.price : claudePrices[name]) ?? [];
  const asInput = tokens.input + (tokens.cacheWrite - longWrite) * 1.25 + longWrite * 2;
  return (asInput * input + tokens.output * output + tokens.cacheRead * cacheRead) / 1e6;
}
