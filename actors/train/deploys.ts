import { reasonOf } from "../../machines/refusal.ts";
import { trainChart } from "../../machines/train/chart.ts";
import type { Core } from "../core.ts";
import { until } from "../runtime/until.ts";
import { type JobParts, siteOf } from "./jobs.ts";
import type { Train } from "./yard.ts";

const restarted = "The server restarted during a step, which may have finished, failed or still be running.";

const isUnderWay = ({ active, tags }: Train): boolean => active.has("deploying") && tags.has("onTrack");

export function runDeploys(core: Core, { ledger, formation, railway }: JobParts): void {
  const { runtime } = core;
  const older = ({ context }: Train): Train[] =>
    formation.trains(context.repository).filter((other) => other.context.number < context.number);

  runtime.onJob(trainChart, "deploy.step", async ({ turn, step }, train, again) => {
    const { span, repository } = train.context;
    // There is no way to look at how far a deploy got, so the boss decides.
    if (again || !span) return { type: "stepLost" as const, turn, detail: restarted };
    // An older deploy goes first with all its steps, or its rollback could undo this one.
    await until(runtime, () => !older(train).some(isUnderWay), new AbortController().signal);
    const previous = ledger.line(repository).deployed ?? span.from;
    const log = railway.logPath(repository, `${train.id}-deploy`);
    return railway.deploy(siteOf(core, ledger, train), { step, commit: span.to, previous, log }).then(
      (result) => ({ type: "stepEnded" as const, turn, ...result }),
      (error: unknown) => ({ type: "stepLost" as const, turn, detail: reasonOf(error) }),
    );
  });

  runtime.onStep(trainChart, ({ before, actor }) => {
    const { repository, span } = actor.context;
    const entered = (state: string): boolean => actor.active.has(state) && !before?.active.has(state);
    if (entered("ended.deployed")) ledger.update(repository, () => ({ deployed: span?.to ?? null }));
    if (!entered("deploying.approval") && !entered("deploying.running") && !entered("deploying.unsettled")) return;
    ledger.update(repository, ({ deployed }) => ({ deployed: deployed ?? span?.from ?? null }));
    // An older commit must never be deployed over a newer one.
    for (const newer of formation.trains(repository).filter(({ active }) => active.has("deploying"))) {
      for (const { id, active } of older(newer)) {
        const isObsolete = active.has("deploying.approval") || newer.active.has("deploying.running");
        if (isObsolete) runtime.tell(trainChart, id, { type: "superseded" });
      }
    }
  });
}
