export interface Amounts {
  /** In dollars, as pi priced it; for Claude Code, at list prices. */
  cost: number;
  /** The sum of the next four. */
  tokens: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The tokens of models without a price. */
  unpricedTokens: number;
  calls: number;
}

export const nothing: Readonly<Amounts> = {
  cost: 0,
  tokens: 0,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  unpricedTokens: 0,
  calls: 0,
};

const fields = Object.keys(nothing) as (keyof Amounts)[];

export function addTo(total: Amounts, part: Amounts): void {
  for (const field of fields) total[field] += part[field];
}

export function sum(parts: Iterable<Amounts>): Amounts {
  const total = { ...nothing };
  for (const part of parts) addTo(total, part);
  return total;
}

/** What `all` has beyond `part`, and never less than nothing. */
export function beyond(all: Amounts, part: Amounts): Amounts {
  const rest = { ...nothing };
  for (const field of fields) rest[field] = Math.max(0, all[field] - part[field]);
  return { ...rest, tokens: rest.input + rest.output + rest.cacheRead + rest.cacheWrite };
}

export const dollars = (cost: number): string => `$${cost.toFixed(cost > 0 && cost < 1 ? 4 : 2)}`;

/** Not by `Intl`, whose first use costs the server megabytes. */
export const grouped = (count: number): string => String(count).replaceAll(/\B(?=(\d{3})+$)/g, ",");

const twoDigits = (part: number): string => String(part).padStart(2, "0");

/** The local date, as `2027-01-31`. */
export function dayOf(at: number): string {
  const date = new Date(at);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

export const nextMidnight = (at: number): number => new Date(at).setHours(24, 0, 0, 0);
