import { type ItemKind, itemKinds } from "./item.ts";

/** Each agent or car behind an item counts as this much more waiting. So the order never changes by the clock alone. */
const behindMs = 5 * 60_000;

interface Ranked {
  kind: ItemKind;
  since: number;
  behind: number;
}

const weightedSince = ({ since, behind }: Ranked): number => since - behind * behindMs;

/** Most stuck first. */
export const byRank = (a: Ranked, b: Ranked): number =>
  itemKinds.indexOf(a.kind) - itemKinds.indexOf(b.kind) || weightedSince(a) - weightedSince(b);
