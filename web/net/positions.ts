import { createAtom, shallowEqual, useSelector } from "@xstate/store-preact";
import type { ActorView } from "../../machines/actor-view.ts";
import { gistOf } from "./gist.ts";
import { netStore } from "./net-store.ts";
import { waitingItems } from "./queue-store.ts";
import { type Status, statusOf } from "./status.ts";

/** An actor as the map shows it. */
export interface Placed extends ActorView, Status {
  /** Why it waits, else its task. */
  line: string;
}

type Trouble = Status & { line: string };

/** Actors that say, while they live, what keeps their parent from working: by chart, or by chart and state. */
const hindrances: ReadonlyMap<string, Status> = new Map([
  ["stall", { word: "stalled", tone: "bad" }],
  ["limit", { word: "rate-limited", tone: "paused" }],
  ["slot.waiting", { word: "waits for a slot", tone: "paused" }],
]);

const shown = new WeakMap<ActorView, { placed: Placed; trouble: Trouble | undefined }>();

/** The same object for as long as nothing about the actor changes, so that its row is not drawn again. */
export function place(actor: ActorView, trouble?: Trouble): Placed {
  const known = shown.get(actor);
  if (known && shallowEqual(known.trouble, trouble)) return known.placed;
  const placed = { ...actor, ...(trouble ?? { ...statusOf(actor), line: actor.attention?.text ?? actor.task ?? "" }) };
  shown.set(actor, { placed, trouble });
  return placed;
}

/** The actors that hold a position. A stall and a queue item are actors of their own, and show on their agent. */
export const positions = createAtom((): ReadonlyMap<string, Placed> => {
  const actors = [...netStore.get().context.actors.values()];
  const troubles = new Map<string | null, Trouble>();
  for (const { chart, parent, states, ended, task } of actors) {
    const status = !ended && (hindrances.get(chart) ?? hindrances.get(`${chart}.${states[0]}`));
    if (status) troubles.set(parent, { ...status, line: task ?? "" });
  }
  for (const item of waitingItems.get())
    if (item.kind !== "failed") troubles.set(item.actor, { word: "needs you", tone: "attention", line: gistOf(item) });
  return new Map(actors.filter(({ position }) => position).map((it) => [it.id, place(it, troubles.get(it.id))]));
});

export const usePositions = (): ReadonlyMap<string, Placed> => useSelector(positions, (all) => all);
export const usePlaced = (id: string): Placed | undefined => useSelector(positions, (all) => all.get(id));
