import { Changes } from "../support/changes.ts";

/** Follows a net's queue through its stream. After a restart of the server, watch again. */
export async function watchQueue(net) {
  const changes = new Changes();
  const queue = {
    items: undefined,
    until: (look) =>
      changes.until(
        () => queue.items && look(queue.items),
        () => `${look}\n${JSON.stringify(queue.items?.slice(0, 5))}`,
      ),
    /** Waits for an item whose text holds the words. */
    item: (words) => queue.until((items) => items.find(({ text }) => text.includes(words))),
    gone: ({ id }) => queue.until((items) => items.every((item) => item.id !== id)),
    answer: ({ id }, given) =>
      net.boss.request("queue.answer", { id, ...(typeof given === "string" ? { answer: given } : given) }),
  };
  const onItem = ({ order, changed, auto }) => {
    const known = new Map([...(queue.items ?? []), ...changed].map((item) => [item.id, item]));
    Object.assign(queue, { auto, items: order.map((id) => known.get(id)) });
    changes.notify();
  };
  net.boss.request("queue.watch", {}, { onItem }).catch(() => {});
  await queue.until(() => true);
  return queue;
}

/** Opens a `confirm` for a protocol client, as the extension does for a pi. */
export const confirm = (agent, text, more = {}) =>
  agent.request("queue.dialog", {
    ticket: crypto.randomUUID(),
    kind: "permission",
    text,
    options: [],
    takes: ["allow", "deny"],
    holdsUpWork: true,
    ...more,
  });

export const report = (agent, activity) => agent.request("agent.report", { activity, dialog: null });
