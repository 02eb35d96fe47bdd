import { carChart, carStateOf } from "../../machines/train/car-chart.ts";
import type { CarContext } from "../../machines/train/car-machine.ts";
import { learn, noRecord, type TrackRecord } from "../../machines/train/failure-rate.ts";
import type { Rules } from "../../machines/train/project.ts";
import type { CarView, CheckView } from "../../machines/train/views.ts";
import { boundOf } from "../bounded.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

export type Car = Actor<CarContext>;

/** What is known of one repository's trains. */
export interface Line {
  repository: string;
  workspace: string;
  /** As last read. */
  rules: Rules;
  record: TrackRecord;
  flakes: number;
  /** Until there have been this many cars, a failed check runs again even if the rules ask for no retry. */
  waryUntil?: number;
  /** How many there have been. */
  cars: number;
  trains: number;
  /** Cars up to this number were told to depart. */
  called: number;
  /** The last commit whose deploy succeeded; at first, the base before the first train that deploys. */
  deployed: string | null;
  isProtected: boolean;
}

const kept = 20_000;
const tailsKept = 500;
const waryForCars = 100;

/** The trains' records. They outlast the actors, since a later car is judged by what became of earlier ones. */
export class Ledger {
  readonly lines: Collection<Line>;
  /** Scoped by repository, as are the ids in `trains`. */
  readonly cars: Collection<CarView>;
  readonly trains: Collection<string>;
  /** Scoped by train. */
  readonly checks: Collection<CheckView>;
  /** The rules that each living train last built by. */
  readonly rules: Collection<Rules>;
  /** The end of each failed check's log, by the log's path. */
  readonly tails: Collection<string>;
  readonly notes: Collection<string>;
  /** Car ids, scoped by repository and head. */
  readonly #heads: Collection<string>;
  /** Branches, by the commit that merged them. */
  readonly merges: Collection<string>;

  constructor(runtime: Runtime) {
    this.lines = runtime.collection("train-line");
    this.cars = runtime.collection("train-car");
    this.trains = runtime.collection("train-of");
    this.checks = runtime.collection("train-check");
    this.rules = runtime.collection("train-rules");
    this.tails = runtime.collection("train-log-tail");
    this.notes = runtime.collection("train-car-note");
    this.merges = runtime.collection("train-merge");
    this.#heads = runtime.collection("train-head");
    runtime.onStep(carChart, ({ before, actor }) => this.#record(actor, before));
  }

  line(repository: string): Line {
    const line = this.lines.get(repository);
    if (!line) throw new Error(`${repository} has no trains`);
    return line;
  }

  open(repository: string, workspace: string, rules: Rules): Line {
    const fresh = { record: noRecord, flakes: 0, cars: 0, trains: 0, called: 0, deployed: null, isProtected: false };
    const line = { ...fresh, ...this.lines.get(repository), repository, workspace, rules };
    this.lines.put(repository, line);
    return line;
  }

  update(repository: string, change: (line: Line) => Partial<Line>): Line {
    const before = this.line(repository);
    const line = { ...before, ...change(before) };
    this.lines.put(repository, line);
    return line;
  }

  noteFlake(repository: string): void {
    this.update(repository, ({ flakes, cars }) => ({ flakes: flakes + 1, waryUntil: cars + waryForCars }));
  }

  carsAt(repository: string, head: string): CarView[] {
    return this.#heads.list(`${head} ${repository}`).flatMap((id) => this.cars.get(id) ?? []);
  }

  trim(): void {
    for (const log of [this.cars, this.trains, this.checks, this.merges, this.#heads]) log.trim(boundOf(log, kept));
    this.tails.trim(boundOf(this.tails, tailsKept));
  }

  viewOf(car: Car): CarView {
    const { repository, branch, head, reason, cause, company, after, author, train, commit, log } = car.context;
    const [state, held] = [carStateOf(car), car.active.has("queued.held")];
    const note = this.notes.get(car.id) ?? this.cars.get(car.id)?.note ?? null;
    const own = { id: car.id, state, held, alone: company === 1, note, addedAt: car.createdAt, since: car.since };
    return { repository, branch, head, reason, cause, after, author, train, commit, log, ...own };
  }

  #record(car: Car, before: Car | undefined): void {
    const { repository, head, cause } = car.context;
    const view = this.viewOf(car);
    this.cars.put(car.id, view, repository);
    if (!before) {
      this.#heads.put(car.id, car.id, `${head} ${repository}`);
      this.notes.delete(car.id);
    }
    const failed = cause === "check" || cause === "hosted-check";
    if (before?.active.has("queued") && (view.state === "landed" || failed)) {
      this.update(repository, ({ record }) => ({ record: learn(record, failed) }));
      // The very commit that the check once failed has now passed it.
      if (!failed && this.carsAt(repository, head).some((other) => other.cause === "check")) this.noteFlake(repository);
    }
  }
}
