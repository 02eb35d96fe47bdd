import { AutoMode } from "../../actors/auto/auto-mode.ts";
import { Asks } from "../../actors/queue/asks.ts";
import { AttentionItems } from "../../actors/queue/attention.ts";
import { Items } from "../../actors/queue/items.ts";
import { Listing } from "../../actors/queue/listing.ts";
import type { Surroundings } from "../../actors/queue/ports.ts";
import { RestingItems } from "../../actors/queue/resting.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { Refusal } from "../../machines/refusal.ts";
import { wireAuto } from "../auto/wire.ts";
import { queueHandlers } from "../server/commands/queue.ts";
import type { Net } from "../server/net.ts";
import { entryWords } from "../transcript/entry-words.ts";
import { readTranscriptPage } from "../transcript/read-page.ts";
import type { Queue } from "./parts.ts";

export interface QueueParts extends Queue {
  attention: AttentionItems;
  resting: RestingItems;
}

const excerptEntries = 6;
const excerptLength = 8000;
/** A pi sends its open calls again right behind its hello. */
const resentWithinMs = 1000;

async function excerpt({ about }: Actor): Promise<string> {
  const { entries } = await readTranscriptPage(about.transcript, excerptEntries);
  return entries.map(entryWords).filter(Boolean).join("\n").slice(-excerptLength).toWellFormed();
}

export function wireQueue(net: Net): QueueParts {
  const { core, config } = net;
  const { runtime, presence } = core;
  const around: Surroundings = { hasFocus: async () => false, waitingOn: () => 0 };
  const items = new Items(runtime);
  const queue: Queue = {
    items,
    listing: new Listing(core, items, around),
    asks: new Asks(core, items, "ask", "withdraw"),
    auto: new AutoMode(runtime, items),
  };
  presence.onLink((id, connected) => connected && queue.asks.expectCallers(resentWithinMs, id));
  wireAuto(net, queue);
  const focus = async ({ about }: Actor): Promise<void> => {
    throw new Refusal("no-pane", `${about.name} has no pane.`);
  };
  net.dispatcher.handle(queueHandlers(core, queue, { ...config.queue, excerpt, focus }));
  return { ...queue, attention: new AttentionItems(runtime, items), resting: new RestingItems(core, items, around) };
}
