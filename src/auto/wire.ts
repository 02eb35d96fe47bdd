import { AutoRecord } from "../../actors/auto/record.ts";
import { keepUnanswered } from "../../actors/auto/unanswered.ts";
import { senderOf } from "../../actors/mail/mail.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { autoChart } from "../../machines/auto/chart.ts";
import { towerQuestion } from "../../machines/auto/notes.ts";
import type { Report, ReportedCar } from "../../machines/auto/report.ts";
import type { QueueItem } from "../../machines/queue/item.ts";
import { itemBody } from "../../machines/queue/words.ts";
import type { Queue } from "../queue/parts.ts";
import { autoHandlers } from "../server/commands/auto.ts";
import type { Net } from "../server/net.ts";
import { reportText } from "./report-text.ts";

const dayMs = 86_400_000;

export function wireAuto(net: Net, { items, listing, auto }: Queue): void {
  const { runtime } = net.core;
  const record = new AutoRecord(net.core, listing, { ask: askTower });
  net.tower.exchange.onReply((reply) => record.towerReplied(reply));
  keepUnanswered(runtime, items);

  function askTower(asker: Actor, question: QueueItem): string | null {
    const { towers, memory } = net.tower;
    const { workspace } = asker.about;
    const tower = workspace && towers.find(workspace);
    if (!tower || memory.list(tower.id).length === 0) return null;
    const text = towerQuestion(itemBody({ ...question, asker: "waiting" }));
    return towers.wake(workspace, text, { from: senderOf(asker), kind: "question", reply: true }).id;
  }

  function report(since = auto.status().since ?? runtime.clock.now() - dayMs): Report {
    const decided = net.train.trains.decidedSince(since);
    const cars = (fate: "landed" | "dropped"): ReportedCar[] =>
      decided
        .filter(({ state }) => state === fate)
        .map(({ since: at, repository: workspace, branch, reason }) => ({ at, workspace, branch, reason }));
    return {
      since,
      landed: cars("landed"),
      dropped: cars("dropped"),
      ...record.since(since),
      cost: net.fleet.spend.query({ by: "agent", since }).total.cost,
    };
  }

  // Nobody is there to read the report when auto mode ends by itself, so it waits in the queue.
  const reports = items.topic("auto-report", () => {});
  runtime.onEffect(autoChart, "report.raise", (_, { id }) => {
    reports.raise({ key: id, actor: id, kind: "idle", text: `Auto mode has ended.\n${reportText(report())}` });
  });
  net.dispatcher.handle(autoHandlers(auto, report));
}
