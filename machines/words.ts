export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The first few names, and how many more there are. */
export function listed(names: readonly string[], shown = 8): string {
  const more = names.length - shown;
  return `${names.slice(0, shown).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

export const timeOfDay = (at: number): string => new Date(at).toTimeString().slice(0, 8);

export const hourAndMinute = (at: number): string => timeOfDay(at).slice(0, 5);
