import { carChart, dependentsOf } from "../../machines/train/car-chart.ts";
import { summaryOf, trainChart } from "../../machines/train/chart.ts";
import { accusedOf, baseIsRed, shortestRed, ticketsOf } from "../../machines/train/evidence.ts";
import { failureRateOf } from "../../machines/train/failure-rate.ts";
import type { CarView, LineView, TrainStatus, TrainView } from "../../machines/train/views.ts";
import { listed } from "../../machines/words.ts";
import type { Core } from "../core.ts";
import { Announcer } from "./announcer.ts";
import { runDeploys } from "./deploys.ts";
import { Formation } from "./formation.ts";
import { runTrainJobs } from "./jobs.ts";
import { type Car, Ledger, type Line } from "./ledger.ts";
import type { Railway, Reviewers, Towers } from "./ports.ts";
import { runReviews } from "./reviews.ts";
import { type Train, Yard } from "./yard.ts";

const carsListed = 200;

export function lineView({ repository, workspace, rules, record, flakes }: Line): LineView {
  const { base, check, slots } = rules;
  return { repository, workspace, base, check, slots, failureRate: failureRateOf(record), flakes };
}

/** Merge trains, as the commands and the other subjects see them. */
export class Trains {
  readonly ledger: Ledger;
  readonly yard: Yard;
  readonly formation: Formation;
  readonly announcer: Announcer;
  readonly #core: Core;

  constructor(core: Core, { railway, towers, reviewers }: { railway: Railway; towers: Towers; reviewers: Reviewers }) {
    const ledger = new Ledger(core.runtime);
    this.#core = core;
    this.ledger = ledger;
    this.yard = new Yard(core.runtime, ledger);
    this.formation = new Formation(core.runtime, { ledger, yard: this.yard, towers });
    this.announcer = new Announcer(core, ledger, towers);
    const parts = { ledger, formation: this.formation, announcer: this.announcer, railway };
    runTrainJobs(core, parts);
    runReviews(core, parts, reviewers);
    runDeploys(core, parts);
  }

  /** Sends off the waiting cars of a workspace's repositories. Returns how many there are. */
  departIn(workspace: string): number {
    const hasCarsThere = ({ repository }: Line): boolean =>
      this.yard.queue(repository).some(({ context }) => context.workspace === workspace);
    const lines = this.ledger.lines.list().filter((line) => line.workspace === workspace || hasCarsThere(line));
    return lines.reduce((sum, { repository }) => sum + this.formation.depart(repository).waiting, 0);
  }

  /** The cars of every repository that landed or were dropped since a time, in the order of their `since`. */
  decidedSince(time: number): CarView[] {
    return this.ledger.cars
      .latest(5000)
      .filter(({ state, since }) => (state === "landed" || state === "dropped") && since >= time)
      .sort((a, b) => a.since - b.since);
  }

  /** How many cars cannot move until this actor does: a held train, a held car, or an integrator. */
  carsBehind(id: string): number {
    const actor = this.#core.runtime.actors.get(id);
    if (actor?.chart === trainChart) {
      return actor.tags.has("onTrack") ? this.yard.queue((actor as Train).context.repository).length : 0;
    }
    if (actor?.chart === carChart)
      return this.#core.runtime.actors.groupSize(dependentsOf(id)) + Number(actor.active.has("queued"));
    if (actor?.about.kind !== "integrator") return 0;
    const line = this.ledger.lines.list().find(({ repository }) => this.announcer.integratorOf(repository)?.id === id);
    return line ? this.yard.queue(line.repository).length : 0;
  }

  status(repository: string): TrainStatus {
    const decided = this.ledger.cars.latest(carsListed, repository);
    const queue = this.yard.queue(repository).map((car) => this.carView(car));
    const latest = new Map([...decided, ...queue].map((car) => [car.branch, car]));
    const lastEnded = this.history(repository, 10).findLast(({ ended }) => ended);
    return {
      ...lineView(this.ledger.line(repository)),
      cars: [...latest.values()].sort((a, b) => a.addedAt - b.addedAt),
      trains: [...(lastEnded ? [lastEnded] : []), ...this.formation.trains(repository)].map((train) =>
        this.view(train),
      ),
    };
  }

  /** The newest trains that have departed, oldest first. */
  history(repository: string, limit: number): Train[] {
    return this.ledger.trains
      .latest(limit + 1, repository)
      .flatMap((id) => this.#core.runtime.actors.of(trainChart, id) ?? [])
      .filter(({ active }) => !active.has("boarding"));
  }

  view(train: Train): TrainView {
    const { id, context, ended, since } = train;
    const { name, hold, cars, landed, dropped, round, pullRequest } = context;
    const suspects = baseIsRed(context) ? [] : [...accusedOf(context), ...ticketsOf(context, shortestRed(context))];
    return {
      id,
      name,
      state: train.configuration.leaves.join(),
      ended,
      summary: summaryOf(train),
      hold: ended ? null : hold,
      aboard: cars.map(({ branch }) => branch),
      landed,
      dropped,
      suspects: suspects.map(({ branch }) => branch),
      rounds: round,
      checks: this.ledger.checks.list(id),
      pullRequest,
      since,
    };
  }

  /** A queued car's reason says what it waits for. */
  carView(car: Car): CarView {
    const view = this.ledger.viewOf(car);
    if (view.held) return { ...view, reason: `held: ${view.reason}` };
    if (!car.active.has("queued")) return view;
    const ahead = this.yard.departed(view.repository)?.context;
    if (ahead?.hold) return { ...view, reason: `${ahead.name} waits: ${ahead.hold.text}` };
    const awaited = view.after
      .flatMap((id) => this.ledger.cars.get(id) ?? [])
      .filter(({ state }) => state !== "landed");
    return awaited.length > 0 ? { ...view, reason: `after ${listed(awaited.map(({ branch }) => branch))}` } : view;
  }
}
