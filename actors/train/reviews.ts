import { oneLine } from "../../machines/one-line.ts";
import { reasonOf } from "../../machines/refusal.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import { carChart } from "../../machines/train/car-chart.ts";
import { trainChart } from "../../machines/train/chart.ts";
import { reviewTask, vetoIn } from "../../machines/train/review.ts";
import type { Core } from "../core.ts";
import { newId } from "../runtime/new-id.ts";
import type { Subagent } from "../subagent/subagents.ts";
import { type JobParts, siteOf } from "./jobs.ts";
import type { Reviewers } from "./ports.ts";
import type { Train } from "./yard.ts";

/** A train's reviewers are its subagents, one for each car. */
export function runReviews(core: Core, { ledger, railway }: JobParts, { subagents, role }: Reviewers): void {
  const { runtime, mail } = core;
  /** Cars, by their reviewer's id. */
  const underReview = runtime.collection<string>("train-review");
  mail.serveYourself(trainChart);

  runtime.onJob(trainChart, "cars.review", async ({ turn }, train) => {
    const site = siteOf(core, ledger, train);
    const [cwd, reviewer] = await Promise.all([railway.reviewFolder(site), role(site.repository)]).catch(
      (error: unknown) => [null, reasonOf(error)] as const,
    );
    return () => {
      const now = runtime.actors.of(trainChart, train.id) as Train;
      if (now.context.turn !== turn || !now.active.has("departed.reviewing")) return;
      for (const { id: car, branch } of now.context.cars.filter(({ needsReview }) => needsReview)) {
        if (cwd === null) {
          runtime.tell(carChart, car, { type: "reviewFailed", reason: `its reviewer could not start: ${reviewer}` });
          continue;
        }
        const id = newId("a");
        underReview.put(id, car);
        subagents.dispatch(now, {
          id,
          name: `review-${id.slice(-5)}`,
          kind: "reviewer",
          role: reviewer,
          model: reviewer?.model ?? null,
          trusted: false,
          worktree: null,
          cwd,
          task: oneLine(`Review ${branch}`),
          message: reviewTask(site.rules, { branch, head: ledger.cars.get(car)?.head ?? "" }),
        });
      }
    };
  });

  runtime.onEffect(trainChart, "reviews.end", (_, { id }) => {
    for (const child of subagents.childrenOf(id)) {
      runtime.tell(subagentChart, child.id, { type: "interrupt", by: "launcher" });
    }
  });

  function conclude({ id, context: { parent, outcome, transcript } }: Subagent): void {
    const results = mail
      .inbox(parent)
      .filter(({ from }) => from.id === id)
      .map((envelope) => envelope.id);
    const report = mail.read(results.at(-1) ?? "")?.text ?? "";
    mail.settle(parent, results, "delivered");
    const car = underReview.get(id);
    underReview.delete(id);
    const context = runtime.actors.of(carChart, car)?.context;
    if (!car || context?.train !== parent || !runtime.actors.get(car)?.active.has("queued.riding")) return;
    const veto = outcome === "done" ? vetoIn(report) : undefined;
    if (veto === undefined) {
      const cause = outcome === "done" ? "gave no verdict" : `did not finish (${outcome})`;
      runtime.tell(carChart, car, { type: "reviewFailed", reason: `its reviewer ${cause}. See: sb attach ${id}` });
    } else if (veto === null) {
      runtime.tell(carChart, car, { type: "reviewed" });
      runtime.tell(trainChart, parent, { type: "reviewed", car });
    } else {
      ledger.tails.put(transcript, report.slice(-8000));
      const reason = `its reviewer vetoed it: ${oneLine(veto, 300)}`;
      runtime.tell(carChart, car, { type: "drop", cause: "review", reason, log: transcript });
    }
  }

  runtime.onStep(subagentChart, ({ before, actor }) => {
    if (actor.ended && !before?.ended && runtime.actors.of(trainChart, actor.context.parent)) conclude(actor);
  });
}
