import { itemChart } from "../../machines/queue/chart.ts";
import type { Items } from "../queue/items.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** An asker that auto mode let go may end before the boss is back. Its item goes with it, so the question stays as news. */
export function keepUnanswered(runtime: Runtime, items: Items): void {
  const topic = items.topic("unanswered", () => {});
  runtime.onStep(itemChart, ({ before, actor: { id, active, context } }) => {
    if (!before?.active.has("open.asker.released") || !active.has("closed.withdrawn")) return;
    const asker = runtime.actors.get(context.actor ?? "");
    if (!asker?.ended) return;
    const text = `${asker.about.name} ended before you answered: ${items.request(id).text}`;
    topic.raise({ key: id, actor: null, kind: "failed", text, since: context.since });
  });
}
