import { AutoMode } from "../../actors/auto/auto-mode.ts";
import type { Subject } from "../../actors/core.ts";
import { reportUnheard } from "../../actors/mail/unheard.ts";
import { Asks } from "../../actors/queue/asks.ts";
import { AttentionItems } from "../../actors/queue/attention.ts";
import { reportCutOff } from "../../actors/queue/cut-off.ts";
import { mailDialogReasons } from "../../actors/queue/dialog-reasons.ts";
import { Items } from "../../actors/queue/items.ts";
import { Listing } from "../../actors/queue/listing.ts";
import type { Surroundings } from "../../actors/queue/ports.ts";
import { RestingItems } from "../../actors/queue/resting.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { claimChart, claimGroup } from "../../machines/claims/claim.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import { wireAuto } from "../auto/wire.ts";
import { isOfSubagent } from "../claude/requests.ts";
import { tokenVariable } from "../protocol/environment.ts";
import { queueHandlers } from "../server/commands/queue.ts";
import type { Net } from "../server/net.ts";
import { outsiderId } from "../server/reception.ts";
import { entryWords } from "../transcript/entry-words.ts";
import { readTranscriptPage } from "../transcript/read-page.ts";
import { Notifier } from "./notifier.ts";
import type { Queue } from "./parts.ts";

export interface QueueParts extends Queue {
  attention: AttentionItems & Subject;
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

function waitingOn({ core, train }: Net, { id }: Actor): number {
  const claims = core.runtime.actors.living(claimChart, claimGroup.waiting);
  const waiters = new Set(claims.flatMap(({ context }) => (context.waitsFor.includes(id) ? context.holder : [])));
  return waiters.size + train.trains.carsBehind(id);
}

function notifyOfItems(net: Net, { items, listing }: Queue, { hasFocus }: Surroundings): void {
  const { runtime, environments } = net.core;
  const notifier = new Notifier({
    settings: net.config.queue,
    log: runtime.log,
    isSeen: async ({ id, actor }) => actor !== null && !isOfSubagent(items.get(id)) && hasFocus(actor),
    listed: (id) =>
      [items.get(id)].filter(({ active }) => active.has("open.place.listed")).map((item) => listing.view(item))[0],
    linkTo: ({ id }) => (net.page.phones.origin ? `${net.page.phones.origin}/#/queue/${id}` : ""),
    deskLinkTo: ({ id }) => `${net.page.newTicket()}#/queue/${id}`,
    environment: ({ workspace }) => ({
      ...environments.of(workspace ?? ""),
      [tokenVariable]: net.tokens.issue(outsiderId),
    }),
  });
  runtime.onEffect(itemChart, "boss.notify", (_, { id, context }) => {
    runtime.transaction.afterCommit(() => notifier.notify(id, context.kind));
  });
}

export function wireQueue(net: Net): QueueParts {
  const { core, config } = net;
  const { runtime, presence } = core;
  const around: Surroundings = {
    hasFocus: (id) => net.hosts.panes.hasFocus(id),
    waitingOn: (actor) => waitingOn(net, actor),
  };
  const items = new Items(runtime);
  const queue: Queue = {
    items,
    listing: new Listing(core, items, around),
    asks: new Asks(core, items, "ask", "withdraw", mailDialogReasons(core)),
    auto: new AutoMode(runtime, items),
  };
  presence.onLink((id, connected) => connected && queue.asks.expectCallers(resentWithinMs, id));
  reportUnheard(core.mail, items);
  reportCutOff(runtime, items, (session) => net.box.units.ledBy(session) !== undefined);
  wireAuto(net, queue);
  notifyOfItems(net, queue, around);
  const focus = (actor: Actor): Promise<void> => net.hosts.panes.focus(actor);
  net.dispatcher.handle(queueHandlers(core, queue, { ...config.queue, excerpt, focus }));
  return { ...queue, attention: new AttentionItems(runtime, items), resting: new RestingItems(core, items, around) };
}
