import { carChart } from "../../machines/train/car-chart.ts";
import { boardingKey, trainChart, trainsOf } from "../../machines/train/chart.ts";
import { type LineUp, lineUp } from "../../machines/train/line-up.ts";
import type { Ticket } from "../../machines/train/types.ts";
import type { Departure } from "../../machines/train/views.ts";
import { newId } from "../runtime/new-id.ts";
import { takesEvents } from "../runtime/restart-policy.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Timer } from "../runtime/timers.ts";
import type { Car, Ledger } from "./ledger.ts";
import type { Towers } from "./ports.ts";
import type { Train, Yard } from "./yard.ts";

function ticketOf({ id, context }: Car): Ticket {
  const { branch, after, company, approved, needsReview, failedHosted = false } = context;
  return { id, branch, after, alone: company === 1, approved, needsReview, failedHosted };
}

/** Keeps one train boarding in each repository, and gives it the facts that its departure is decided by. */
export class Formation {
  readonly #runtime: Runtime;
  readonly #ledger: Ledger;
  readonly #yard: Yard;
  readonly #towers: Towers;
  /** A deadline of no length: many changes in one commit lead to one look at the queue, also after a crash. */
  readonly #soon: Timer<string>;

  constructor(runtime: Runtime, parts: { ledger: Ledger; yard: Yard; towers: Towers }) {
    this.#runtime = runtime;
    this.#ledger = parts.ledger;
    this.#yard = parts.yard;
    this.#towers = parts.towers;
    this.#soon = runtime.timers.topic("train-line-up", (repository: string) => this.review(repository));
    runtime.onStep(carChart, ({ actor }) => this.#reviewSoon(actor.context.repository));
    runtime.onRecovery(carChart, ({ context }) => this.#reviewSoon(context.repository));
    runtime.onRecovery(trainChart, ({ context }) => this.#reviewSoon(context.repository));
    runtime.onStep(trainChart, ({ before, actor }) => {
      const trackChanged = before && before.tags.has("onTrack") !== actor.tags.has("onTrack");
      const awaitsRepair = this.#awaitsRepair(actor) && !(before && this.#awaitsRepair(before));
      if (trackChanged || awaitsRepair) this.#reviewSoon(actor.context.repository);
    });
    runtime.onEffect(trainChart, "line.call", (_, { context }) => {
      this.#ledger.update(context.repository, ({ cars }) => ({ called: cars }));
    });
    runtime.onEffect(trainChart, "cars.couple", (_, train) => {
      this.#couple(train);
      this.#boarding(train.context.repository);
    });
  }

  /** Those that have not ended, oldest first. */
  trains(repository: string): Train[] {
    return this.#runtime.actors
      .living(trainChart, trainsOf(repository))
      .sort((a, b) => a.context.number - b.context.number);
  }

  lineUp(repository: string): LineUp<Car> {
    const { maxCars } = this.#ledger.line(repository).rules;
    return lineUp(this.#yard.queue(repository), maxCars, ({ supervision }) => takesEvents(supervision));
  }

  /** Whether nothing will move until somebody acts. */
  isAtRest(repository: string): boolean {
    const underWay = this.trains(repository).filter(({ active }) => !active.has("boarding"));
    if (underWay.some(({ tags, supervision }) => !tags.has("stalled") && supervision?.health !== "held")) return false;
    const isBlocked = underWay.some((train) => train.tags.has("onTrack") && !this.#awaitsRepair(train));
    return isBlocked || this.lineUp(repository).ready === 0;
  }

  /** Sends off every waiting car, in as many trains as it takes, and lets a held train try again. */
  depart(repository: string): Departure {
    const ahead = this.#yard.departed(repository);
    const retried = Boolean(ahead?.context.hold ?? ahead?.tags.has("paused"));
    if (ahead && retried) this.#runtime.tell(trainChart, ahead.id, { type: "retry" });
    const waiting = this.lineUp(repository).ready;
    this.review(repository);
    this.#ledger.update(repository, ({ cars }) => ({ called: cars }));
    const { id, context } = this.#boarding(repository);
    if (context.waiting > 0) this.#runtime.tell(trainChart, id, { type: "depart" });
    this.#reviewSoon(repository);
    return { waiting, retried };
  }

  review(repository: string): void {
    const ahead = this.#yard.departed(repository);
    // The car that repairs a red base would otherwise wait behind the train that waits for it.
    const takesRepair = ahead && this.#awaitsRepair(ahead) && takesEvents(ahead.supervision);
    if (takesRepair && this.lineUp(repository).ready > 0) this.#couple(ahead);
    const { rules, called } = this.#ledger.line(repository);
    const { batch, ready, full } = this.lineUp(repository);
    const { id, context, supervision } = this.#boarding(repository);
    // A line-up that waited for a crashed train could send it off onto a track that is no longer free.
    if ((ready === 0 && context.waiting === 0) || !takesEvents(supervision)) return;
    const now = this.#runtime.clock.now();
    const dueAt = batch.map((car) =>
      car.context.number <= called ? 0 : car.createdAt + rules.departAfterSeconds * 1000,
    );
    const facts = {
      full,
      trackFree: !this.trains(repository).some(({ tags }) => tags.has("onTrack")),
      dueInMs: ready === 0 ? 0 : Math.max(0, Math.min(...dueAt) - now),
      parent: this.#towers.find(context.workspace),
    };
    this.#runtime.tell(trainChart, id, { type: "lineUp", waiting: ready, facts });
  }

  #reviewSoon(repository: string): void {
    this.#soon.set(repository, 0, repository);
  }

  #awaitsRepair({ context }: Train): boolean {
    return context.hold?.cause === "red-base";
  }

  #boarding(repository: string): Train {
    const runtime = this.#runtime;
    const known = runtime.actors.of(trainChart, runtime.actors.holder(boardingKey(repository))?.id);
    if (known) return known;
    const { workspace, trains } = this.#ledger.update(repository, (line) => ({ trains: line.trains + 1 }));
    const [id, name] = [newId("t"), `${repository.split(/[/\\]/).at(-1)}-train-${trains}`];
    this.#ledger.trains.put(id, id, repository);
    const parent = this.#towers.find(workspace);
    return runtime.create(trainChart, id, { number: trains, name, repository, workspace, parent });
  }

  #couple({ id, context }: Train): void {
    const { batch } = this.lineUp(context.repository);
    for (const car of batch) this.#runtime.tell(carChart, car.id, { type: "board", train: id });
    this.#runtime.tell(trainChart, id, { type: "coupled", count: batch.length, facts: { cars: batch.map(ticketOf) } });
  }
}
