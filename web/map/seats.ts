import { createAtom } from "@xstate/store-preact";
import { type Placed, positions } from "../net/positions.ts";

type Seats = ReadonlyMap<string, Placed>;

/** Who needs the boss counts too, since a folded workspace says so. */
const isSameSeat = (held: Placed, now: Placed): boolean =>
  held.position === now.position &&
  held.workspace === now.workspace &&
  held.tab === now.tab &&
  held.parent === now.parent &&
  held.name === now.name &&
  (held.tone === "attention") === (now.tone === "attention");

/**
 * Each position as it was when it last moved on the map. A turn that starts or ends moves nobody, so it draws only its
 * own row again, which follows `usePlaced`.
 */
export const seats = createAtom<Seats>((held: Seats = new Map()) => {
  const all = positions.get();
  const seatOf = (actor: Placed): Placed => {
    const seat = held.get(actor.id);
    return seat && (seat === actor || isSameSeat(seat, actor)) ? seat : actor;
  };
  const actors = [...all.values()];
  if (held.size === all.size && actors.every((actor) => seatOf(actor) === held.get(actor.id))) return held;
  return new Map(actors.map((actor) => [actor.id, seatOf(actor)]));
});
