import type { Items } from "../queue/items.ts";
import type { Mail } from "./mail.ts";

/** Puts the boss's expired messages into the queue with their text, so that they can be sent to somebody else. */
export function reportUnheard(mail: Mail, items: Items): void {
  const topic = items.topic("unheard", () => {});
  mail.onBossUnheard((receiver, lost) => {
    const yours = lost.length === 1 ? "your message" : `${lost.length} of your messages`;
    const what = lost.some(({ from }) => from.operates) ? "this" : yours;
    const texts = lost.map(({ from, text }) => (from.operates ? `From ${JSON.stringify(from.name)}: ${text}` : text));
    const lines = [`${receiver} ended, and never read ${what}:`, ...texts];
    topic.raise({ key: lost[0]?.id ?? receiver, actor: null, kind: "failed", text: lines.join("\n\n") });
  });
}
