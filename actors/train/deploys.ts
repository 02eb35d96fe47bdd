import { reasonOf } from "../../machines/refusal.ts";
import { trainChart } from "../../machines/train/chart.ts";
import type { Core } from "../core.ts";
import { type JobParts, siteOf } from "./jobs.ts";

export function runDeploys(core: Core, { ledger, formation, railway }: JobParts): void {
  const { runtime } = core;

  runtime.onJob(trainChart, "deploy.step", async ({ turn, step }, train, again) => {
    const { span, repository } = train.context;
    // There is no way to look at how far a deploy got, so the boss decides.
    if (again || !span) return { type: "stepLost" as const, turn };
    const previous = ledger.line(repository).deployed ?? span.from;
    const log = railway.logPath(repository, `${train.id}-deploy`);
    const result = await railway
      .deploy(siteOf(core, ledger, train), { step, commit: span.to, previous, log })
      .catch((error: unknown) => ({ ok: false, detail: reasonOf(error) }));
    return { type: "stepEnded" as const, turn, ...result };
  });

  runtime.onStep(trainChart, ({ before, actor }) => {
    const { repository, span } = actor.context;
    const entered = (state: string): boolean => actor.active.has(state) && !before?.active.has(state);
    if (entered("ended.deployed")) ledger.update(repository, () => ({ deployed: span?.to ?? null }));
    if (!entered("deploying.approval") && !entered("deploying.running")) return;
    ledger.update(repository, ({ deployed }) => ({ deployed: deployed ?? span?.from ?? null }));
    // An older commit must never be deployed over a newer one.
    for (const { id, createdAt, active } of formation.trains(repository)) {
      const isObsolete = active.has("deploying.approval") || entered("deploying.running");
      if (createdAt < actor.createdAt && isObsolete) runtime.tell(trainChart, id, { type: "superseded" });
    }
  });
}
