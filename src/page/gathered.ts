import { isBlocking, type QueueItem } from "../../machines/queue/item.ts";
import type { NetChange } from "../protocol/commands/actor.ts";
import { hasUrgentNews } from "../protocol/glance.ts";

type Send<Change> = (change: Change) => void;

interface Gathering<Change> {
  pauseMs: number;
  merge(changes: Change[]): Change;
  /** Such a change does not wait for the pause to end. */
  isUrgent?(change: Change): boolean;
}

/**
 * Sends a change at once, and those that follow within a short pause together. Each message is a task of its own in a
 * browser, so with one for each commit a slow page would fall behind a busy net for good.
 */
function gather<Change>(send: Send<Change>, { pauseMs, merge, isUrgent }: Gathering<Change>): Send<Change> {
  const waiting: Change[] = [];
  let pause: NodeJS.Timeout | undefined;
  const flush = (): void => {
    clearTimeout(pause);
    pause = waiting.length > 0 ? setTimeout(flush, pauseMs) : undefined;
    if (pause) send(merge(waiting.splice(0)));
  };
  return (change) => {
    waiting.push(change);
    if (!pause || isUrgent?.(change)) flush();
  };
}

export const gathered = (send: Send<NetChange>): Send<NetChange> =>
  gather(send, {
    pauseMs: 8,
    merge: (changes) => ({
      actors: changes.flatMap(({ actors }) => actors),
      steps: changes.flatMap(({ steps }) => steps),
    }),
    // What follows trouble, such as the start of a tower's pi, can hold the timer up.
    isUrgent: hasUrgentNews,
  });

/** Each change names every open item, and every turn of every agent makes one. Only who waits for the boss is urgent. */
export function gatheredQueue<Change extends { order: string[]; changed: QueueItem[] }>(
  send: Send<Change>,
): Send<Change> {
  let blocking: string[] = [];
  return gather(send, {
    pauseMs: 200,
    merge: (changes) => ({ ...(changes.at(-1) as Change), changed: changes.flatMap(({ changed }) => changed) }),
    isUrgent({ order, changed }) {
      const open = blocking.filter((id) => order.includes(id));
      const touched = changed.filter(isBlocking).map(({ id }) => id);
      const hasClosed = open.length < blocking.length;
      blocking = [...new Set([...open, ...touched])];
      return hasClosed || touched.length > 0;
    },
  });
}
