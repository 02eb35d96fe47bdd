import { AutoRecord } from "../../actors/auto/record.ts";
import { autoChart } from "../../machines/auto/chart.ts";
import type { Report } from "../../machines/auto/report.ts";
import type { Queue } from "../queue/parts.ts";
import { autoHandlers } from "../server/commands/auto.ts";
import type { Net } from "../server/net.ts";
import { reportText } from "./report-text.ts";

const dayMs = 86_400_000;

export function wireAuto(net: Net, { items, listing, auto }: Queue): void {
  const { runtime } = net.core;
  const record = new AutoRecord(net.core, listing, { ask: () => null });

  function report(since = auto.status().since ?? runtime.clock.now() - dayMs): Report {
    return { since, landed: [], dropped: [], ...record.since(since), cost: 0 };
  }

  // Nobody is there to read the report when auto mode ends by itself, so it waits in the queue.
  const reports = items.topic("auto-report", () => {});
  runtime.onEffect(autoChart, "report.raise", (_, { id }) => {
    reports.raise({ key: id, actor: id, kind: "idle", text: `Auto mode has ended.\n${reportText(report())}` });
  });
  net.dispatcher.handle(autoHandlers(auto, report));
}
