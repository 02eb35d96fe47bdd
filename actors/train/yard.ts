import { Refusal } from "../../machines/refusal.ts";
import { type Admission, type Application, admit } from "../../machines/train/admission.ts";
import { carChart, carStateOf, dependentsOf, queueOf, unheardOf } from "../../machines/train/car-chart.ts";
import type { CarEvent } from "../../machines/train/car-machine.ts";
import { departedKey, trainChart } from "../../machines/train/chart.ts";
import { projectFileName } from "../../machines/train/project.ts";
import { short } from "../../machines/train/texts.ts";
import type { TrainContext } from "../../machines/train/types.ts";
import { listed } from "../../machines/words.ts";
import type { Actor } from "../runtime/actor.ts";
import { takesEvents } from "../runtime/restart-policy.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Car, Ledger } from "./ledger.ts";

export type Train = Actor<TrainContext>;

export interface Consignment extends Pick<Application, "history" | "candidates" | "after" | "replaces"> {
  repository: string;
  workspace: string;
  author: string | null;
  alone: boolean;
  note: string | null;
  /** Commits that landed cars, and that the base has lost since. Those cars count as never queued. */
  undone: ReadonlySet<string>;
}

const longestQueue = 1000;

/** The cars of every repository: how they join the queue and leave it, and what that means for those behind. */
export class Yard {
  readonly #runtime: Runtime;
  readonly #ledger: Ledger;

  constructor(runtime: Runtime, ledger: Ledger) {
    this.#runtime = runtime;
    this.#ledger = ledger;
    const tell = (car: string, event: CarEvent): void => runtime.tell(carChart, car, event);
    runtime.onEffect(trainChart, "car.land", ({ car, commit }) => tell(car, { type: "land", commit }));
    runtime.onEffect(trainChart, "car.drop", ({ car, drop }) => tell(car, { type: "drop", ...drop }));
    runtime.onEffect(trainChart, "car.alight", ({ car, company, failedHosted }) =>
      tell(car, { type: "alight", company, failedHosted }),
    );
    runtime.onEffect(trainChart, "car.askBoss", ({ car }) => {
      const reason = `it passed, but it changes ${projectFileName}, which judges later cars. Only the boss can release it.`;
      tell(car, { type: "askBoss", reason });
    });
    runtime.onStep(carChart, ({ before, actor }) => {
      if (before?.active.has("queued") && before.configuration !== actor.configuration) this.#follow(actor, before);
    });
  }

  /** The undecided cars, oldest first. */
  queue(repository: string): Car[] {
    const cars = this.#runtime.actors.living(carChart, queueOf(repository));
    return cars.sort((a, b) => a.context.number - b.context.number);
  }

  departed(repository: string): Train | undefined {
    const { actors } = this.#runtime;
    return actors.of(trainChart, actors.holder(departedKey(repository))?.id);
  }

  carOf(repository: string, branch: string): Car {
    const queue = this.queue(repository);
    const car = queue.find(({ context }) => context.branch === branch);
    if (car) return car;
    const last = this.#ledger.cars.latest(longestQueue, repository).findLast((view) => view.branch === branch);
    const queued = listed(queue.map(({ context }) => context.branch)) || "none";
    throw new Refusal(
      "not-queued",
      `${branch} is not queued${last ? `: it was ${last.state}` : ""}. Queued: ${queued}.`,
    );
  }

  /** Whether it may be reaching the base at this moment. */
  isLanding({ id, context: { repository } }: Car): boolean {
    const train = this.departed(repository);
    return Boolean(train?.context.landing?.cars.includes(id) && (train.tags.has("moving") || train.context.inDoubt));
  }

  /** A landing car that `add` would have to take off its train. */
  landingInTheWay(consignment: Consignment, base: string): Car | undefined {
    if (!this.departed(consignment.repository)?.context.landing) return undefined;
    const { superseded, rewired } = this.#admit(consignment, base);
    return [...superseded, ...rewired].map(({ car }) => this.#car(car)).find((car) => this.isLanding(car));
  }

  #admit(consignment: Consignment, base: string): Admission {
    const { repository, candidates, undone } = consignment;
    const queue = this.queue(repository);
    if (queue.length + candidates.length > longestQueue) {
      throw new Refusal("queue-full", `a repository's queue holds ${longestQueue} cars. Wait until some have landed.`);
    }
    return admit({
      ...consignment,
      base,
      queue: queue.map((car) => ({ ...car.context, id: car.id, state: carStateOf(car) })),
      carsAt: (head) => this.#ledger.carsAt(repository, head).filter(({ commit }) => !commit || !undone.has(commit)),
      hasLanded: (name) =>
        this.#ledger.cars.latest(longestQueue, repository).findLast(({ branch }) => branch === name)?.state ===
        "landed",
    });
  }

  add(consignment: Consignment): Car[] {
    const { repository, workspace, author, alone, note } = consignment;
    const { rules, cars: count } = this.#ledger.line(repository);
    const landing = this.landingInTheWay(consignment, rules.base)?.context.branch;
    if (landing)
      throw new Refusal("landing", `${landing} is landing and has to be decided first. Add this again afterwards.`);
    const { cars, superseded, rewired } = this.#admit(consignment, rules.base);
    const common = { repository, workspace, author, company: alone ? 1 : null, needsReview: rules.review !== false };
    for (const [index, { id, ...car }] of cars.entries()) {
      if (note) this.#ledger.notes.put(id, note);
      this.#runtime.create(carChart, id, { ...common, ...car, number: count + index + 1 });
    }
    this.#ledger.update(repository, () => ({ cars: count + cars.length }));
    for (const { car, after } of rewired) {
      this.#runtime.ask(carChart, car, { type: "dependOn", after });
      this.#runtime.tell(carChart, car, { type: "alight" });
    }
    for (const { car, by } of superseded) this.#supersede(this.#car(car), this.#car(by));
    // The boss need not hear of a drop that these cars answer.
    const answered = [...cars.map(({ branch }) => branch), ...consignment.replaces];
    for (const { id, context } of this.#runtime.actors.living(carChart, unheardOf(repository))) {
      if (answered.includes(context.branch)) this.#runtime.tell(carChart, id, { type: "dismiss" });
    }
    return cars.map(({ id }) => this.#car(id));
  }

  /** Holds, returns or withdraws a car. Its train is asked first, as it may be too late. */
  pull({ id, context, active }: Car, event: CarEvent): Car {
    if (active.has("queued.riding") && context.train) {
      this.#runtime.ask(trainChart, context.train, { type: "uncouple", car: id });
    }
    return this.#runtime.ask(carChart, id, event);
  }

  #car(id: string): Car {
    return this.#runtime.actors.of(carChart, id) as Car;
  }

  #supersede(old: Car, { id, context: { head } }: Car): void {
    // Otherwise a new commit would be a way round a hold.
    if (old.active.has("queued.held.byRequest")) {
      this.#runtime.ask(carChart, id, { type: "hold", reason: old.context.reason ?? "" });
    }
    this.pull(old, { type: "withdraw", reason: `its branch was queued again, at ${short(head)}.` });
  }

  /** In the same transaction, so that no train ever holds a car that has left, or one that depends on it. */
  #follow(car: Car, before: Car): void {
    const runtime = this.#runtime;
    const state = carStateOf(car);
    if (state === "landed" || state === "riding") return;
    if (before.active.has("queued.riding") && car.context.train) {
      runtime.tell(trainChart, car.context.train, { type: "uncouple", car: car.id });
    }
    const reason = `it depends on ${car.context.branch}, which was ${state}.`;
    const event: CarEvent = state === "waiting" ? { type: "alight" } : { type: "drop", cause: "dependency", reason };
    this.#tellDependents(car, event);
  }

  #tellDependents({ id }: Car, event: CarEvent): void {
    const runtime = this.#runtime;
    for (const car of runtime.actors.living(carChart, dependentsOf(id))) {
      runtime.tell(carChart, car.id, event);
      if (takesEvents(car.supervision) || !car.active.has("queued.riding") || !car.context.train) continue;
      // A crashed car hears of it only later, and its train must not land it meanwhile.
      runtime.tell(trainChart, car.context.train, { type: "uncouple", car: car.id });
      this.#tellDependents(car, { type: "alight" });
    }
  }
}
