/** The service worker through which a phone shows notifications. It caches nothing, and no push service knows of it. */

interface Tab {
  focus(): Promise<unknown>;
  postMessage(item: string): void;
}

interface Tap extends Event {
  notification: Notification;
  waitUntil(work: Promise<unknown>): void;
}

// TypeScript's own types for workers cannot stand beside those for pages.
declare const clients: {
  matchAll(options: { includeUncontrolled: true }): Promise<Tab[]>;
  openWindow(url: string): Promise<unknown>;
};

async function showItem(id: string): Promise<unknown> {
  const [tab] = await clients.matchAll({ includeUncontrolled: true });
  if (!tab) return clients.openWindow(`./#/queue/${encodeURIComponent(id)}`);
  tab.postMessage(id);
  return tab.focus();
}

addEventListener("notificationclick", (event) => {
  const tap = event as Tap;
  tap.notification.close();
  tap.waitUntil(showItem(tap.notification.tag));
});

export {};
