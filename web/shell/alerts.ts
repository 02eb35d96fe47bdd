import { createAtom, shallowEqual } from "@xstate/store-preact";
import { oneLine } from "../../machines/one-line.ts";
import type { QueueItem } from "../../machines/queue/item.ts";
import { queue } from "../net/queue-store.ts";
import { toast } from "../ui/toast.tsx";
import { go, route } from "./route.ts";

const storageKey = "sb.alerted";
const remembered = 1000;
const shown = new Map<string, Notification>();

export const notificationPermission = createAtom(globalThis.Notification?.permission ?? "denied");

export async function askToNotify(): Promise<void> {
  notificationPermission.set(await Notification.requestPermission());
}

function notify({ id, name, text }: QueueItem): void {
  try {
    const notification = new Notification(`${name} needs you`, { body: oneLine(text), tag: id, icon: "icon.svg" });
    notification.onclick = () => {
      window.focus();
      go("queue", id);
    };
    shown.set(id, notification);
  } catch {
    // Phones allow notifications only from a service worker. The title and the count still tell.
  }
}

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
    if (before && globalThis.Notification?.permission === "granted") news.forEach(notify);
    before = waiting;
    for (const [id, notification] of shown) {
      if (waiting.some((item) => item.id === id)) continue;
      notification.close();
      shown.delete(id);
    }
  });
}

export function goToNextWaiting(): void {
  const { waiting } = queue.get();
  const next = waiting[waiting.findIndex(({ id }) => id === route.get()[1]) + 1] ?? waiting[0];
  if (next) go("queue", next.id);
  else toast("Nobody waits for you.");
}
