import { shallowEqual } from "@xstate/store-preact";
import type { QueueItem } from "../../machines/queue/item.ts";
import { queue } from "../net/queue-store.ts";
import { toast } from "../ui/toast.tsx";
import { closeSettled, notify } from "./notifications.ts";
import { go, route } from "./route.ts";

const storageKey = "sb.alerted";
const remembered = 1000;

/** The title's count, and one notification for each item, however many tabs are open and reloaded. */
export function watchAlerts(): void {
  let before: QueueItem[] | undefined;
  queue.subscribe(({ waiting }) => {
    if (shallowEqual(before, waiting)) return;
    document.title = `${waiting.length > 0 ? `(${waiting.length}) ` : ""}Straw Boss`;
    const alerted = new Set(localStorage.getItem(storageKey)?.split(" "));
    const news = waiting.filter(({ id }) => !alerted.has(id));
    if (news.length > 0)
      localStorage.setItem(storageKey, [...alerted, ...news.map(({ id }) => id)].slice(-remembered).join(" "));
    // What waited before the page was opened is in front of the boss already.
    if (before) news.forEach(notify);
    before = waiting;
    void closeSettled();
  });
}

export function goToNextWaiting(): void {
  const { waiting } = queue.get();
  const next = waiting[waiting.findIndex(({ id }) => id === route.get()[1]) + 1] ?? waiting[0];
  if (next) go("queue", next.id);
  else toast("Nobody waits for you.");
}
