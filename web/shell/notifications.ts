import { createAtom } from "@xstate/store-preact";
import type { QueueItem } from "../../machines/queue/item.ts";
import { gistOf } from "../net/gist.ts";
import { waitingItems } from "../net/queue-store.ts";
import { go } from "./route.ts";

const shown = new Set<Notification>();

export const notificationPermission = createAtom(globalThis.Notification?.permission ?? "denied");

export async function askToNotify(): Promise<void> {
  notificationPermission.set(await Notification.requestPermission());
}

/**
 * Chromium forgets a worker's notification that any tab lists while it is on its way to the screen. It then stays
 * there, and nothing can take it back.
 */
const inTurn = <T>(work: () => Promise<T>): Promise<T> => navigator.locks.request("sb.notifications", work);

/** Takes back the notifications of items that no longer wait, those from before a reload too. */
export async function closeSettled(): Promise<void> {
  const worker = await navigator.serviceWorker?.getRegistration().catch(() => undefined);
  const ofWorker = worker?.getNotifications ? await inTurn(() => worker.getNotifications()) : [];
  const waiting = new Set(waitingItems.get().map(({ id }) => id));
  for (const notification of [...shown, ...ofWorker].filter(({ tag }) => !waiting.has(tag))) {
    notification.close();
    shown.delete(notification);
  }
}

async function showThroughWorker(title: string, options: NotificationOptions): Promise<void> {
  await navigator.serviceWorker.register("notifier.js");
  const worker = await navigator.serviceWorker.ready;
  await inTurn(() => worker.showNotification(title, options));
  await closeSettled();
}

export function notify(item: QueueItem): void {
  const { id, name } = item;
  if (globalThis.Notification?.permission !== "granted") return;
  const [title, options] = [`${name} needs you`, { tag: id, icon: "icon.svg" }];
  try {
    const notification = new Notification(title, { ...options, body: gistOf(item) });
    notification.onclick = () => {
      window.focus();
      go("queue", id);
    };
    shown.add(notification);
  } catch {
    // Phones allow notifications only from a service worker. Without one, the title and the count still tell.
    // A locked screen shows them to anyone, and a command can hold a secret, so the item's words stay out.
    showThroughWorker(title, options).catch(() => {});
  }
}

navigator.serviceWorker?.addEventListener("message", ({ data }) => go("queue", String(data)));
