import { createAtom, shallowEqual, useSelector } from "@xstate/store-preact";
import { useLayoutEffect, useState } from "preact/hooks";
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

/** Actors that say what keeps their parent from working, by chart: while they live, or only in one state. */
const hindrances: ReadonlyMap<string, Status & { state?: string }> = new Map([
  ["stall", { word: "stalled", tone: "bad" }],
  ["limit", { word: "rate-limited", tone: "paused" }],
  ["slot", { word: "waits for a slot", tone: "paused", state: "waiting" }],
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
    const status = !ended && hindrances.get(chart);
    if (status && (!status.state || status.state === states[0]))
      troubles.set(parent, { word: status.word, tone: status.tone, line: task ?? "" });
  }
  for (const item of waitingItems.get())
    if (item.kind !== "failed") troubles.set(item.actor, { word: "needs you", tone: "attention", line: gistOf(item) });
  const placed = new Map<string, Placed>();
  for (const actor of actors) if (actor.position) placed.set(actor.id, place(actor, troubles.get(actor.id)));
  return placed;
});

export const usePositions = (): ReadonlyMap<string, Placed> => useSelector(positions, (all) => all);

/** By actor. With a selector for each row, every row of the map would do some work in every frame. */
const watchers = new Map<string, Set<() => void>>();
let told = positions.get();
positions.subscribe((all) => {
  const before = told;
  told = all;
  watchers.forEach((listeners, id) => {
    if (all.get(id) !== before.get(id)) for (const listener of listeners) listener();
  });
});

/** Calls `listener` when one actor looks different. Returns a function that stops. */
export function onPlaced(id: string, listener: () => void): () => void {
  const listeners = watchers.get(id) ?? new Set();
  watchers.set(id, listeners.add(listener));
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) watchers.delete(id);
  };
}

export function usePlaced(id: string): Placed | undefined {
  const [, redraw] = useState<object>();
  useLayoutEffect(() => onPlaced(id, () => redraw({})), [id]);
  return positions.get().get(id);
}
