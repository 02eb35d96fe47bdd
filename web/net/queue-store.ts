import { createAtom, shallowEqual, useSelector } from "@xstate/store-preact";
import type { AutoStatus } from "../../machines/auto/chart.ts";
import { isBlocking, type QueueItem } from "../../machines/queue/item.ts";
import { follow } from "./commands.ts";
import { connection } from "./connection.ts";

export interface QueueState {
  /** Every open item in rank order, skipped and parked ones too. */
  items: QueueItem[];
  /** The listed ones that hold somebody up. Only these alert. */
  waiting: QueueItem[];
  auto: AutoStatus | null;
  loaded: boolean;
}

const unknownQueue: QueueState = { items: [], waiting: [], auto: null, loaded: false };

export const queue = createAtom(unknownQueue);
export const useQueue = (): QueueState => useSelector(queue, (state) => state);

/** Keeps still while only the other items change, which they do with every turn of every agent. */
export const waitingItems = createAtom(() => queue.get().waiting, { compare: shallowEqual });
export const useWaiting = (): QueueItem[] => useSelector(waitingItems, (items) => items);

export function watchQueue(): void {
  follow("queue.watch", {}, ({ order, changed, auto }) => {
    const known = new Map([...queue.get().items, ...changed].map((item) => [item.id, item]));
    const items = order.flatMap((id) => known.get(id) ?? []);
    const waiting = items.filter((item) => item.place === "listed" && isBlocking(item));
    queue.set({ items, waiting, auto, loaded: true });
  });
  // This also takes back the notifications and the title's count, which would otherwise stay for good.
  connection.subscribe((state) => state === "signed-out" && queue.set(unknownQueue));
}
