export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The first few names, and how many more there are. */
export function listed(names: readonly string[], shown = 8): string {
  const more = names.length - shown;
  return `${names.slice(0, shown).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

export const timeOfDay = (at: number): string => new Date(at).toTimeString().slice(0, 8);

export const hourAndMinute = (at: number): string => timeOfDay(at).slice(0, 5);

/** A length of time, in the one unit that suits it. */
export function lasting(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)}h` : `${Math.round(seconds / 86_400)}d`;
}
