import { dayOf, sum } from "../../machines/spend/amounts.ts";
import {
  type Booking,
  type Charge,
  type CostQuestion,
  type CostReport,
  concerns,
  condense,
  costReport,
  type Spender,
} from "../../machines/spend/ledger.ts";
import { bounded } from "../bounded.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

const bookingsKept = 200_000;
const callsKept = 50_000;
const daysKept = 5000;
const questionsKept = 16;
const sumsKeptMs = 60_000;

/** Sums by day, agent, task and model; and the latest calls one by one, for questions that begin within a day. */
export class Ledger {
  readonly #runtime: Runtime;
  readonly #bookings: Collection<Booking>;
  readonly #calls: Collection<Charge & { booking: string }>;
  /** Those that have bookings. */
  readonly #days: Collection<string>;
  readonly #pastSums = new Map<string, Promise<Booking[]>>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#bookings = bounded(runtime.collection("spend"), bookingsKept);
    this.#calls = bounded(runtime.collection("spend-call"), callsKept);
    this.#days = bounded(runtime.collection("spend-day"), daysKept);
  }

  /** `source` names this batch of charges, and no other. */
  book(spender: Spender, charges: readonly Charge[], source: string): void {
    const { agent, task, tab, workspace, launched } = spender;
    const keyOf = ({ at, model }: Charge): string =>
      JSON.stringify([dayOf(at), agent, task, tab, workspace, model, launched]);
    const today = dayOf(this.#runtime.clock.now());
    let index = 0;
    for (const [key, own] of Map.groupBy(charges, keyOf)) {
      const [{ at, model }] = own as [Charge];
      const day = dayOf(at);
      const before = this.#bookings.get(key);
      if (!before && !this.#days.get(day)) this.#days.put(day, day);
      this.#bookings.put(key, { ...spender, day, model, ...sum(before ? [before, ...own] : own) }, day);
      for (const charge of own) this.#calls.put(`${source}/${index++}`, { ...charge, booking: key }, day);
      if (day < today) this.#pastChanged();
    }
  }

  /** A day at a time, so that a long span is never in memory at once. */
  *since(since: number): Generator<Booking> {
    yield* this.#firstDay(since);
    for (const day of this.#daysAfter(since)) yield* this.#bookings.list(day);
  }

  /** An open page asks again every few seconds, so the days that are over are added up once. */
  async report(question: CostQuestion): Promise<CostReport> {
    const { by, since } = question;
    const today = dayOf(this.#runtime.clock.now());
    const { over = [], open = [] } = Object.groupBy(this.#daysAfter(since), (day) => (day < today ? "over" : "open"));
    const past = await this.#sumsOver(over, question);
    const bookings = [...this.#firstDay(since), ...past, ...open.flatMap((day) => this.#bookings.list(day))];
    return costReport(
      bookings.filter((booking) => concerns(question, booking)),
      by,
      since,
    );
  }

  #sumsOver(days: string[], question: CostQuestion): Promise<Booking[]> {
    const { clock } = this.#runtime;
    const key = JSON.stringify([days[0], days.at(-1), question.by, question.agent]);
    const addUp = async (): Promise<Booking[]> => {
      const sums = new Map<string, Booking>();
      for (const day of days) {
        for (const booking of this.#bookings.list(day))
          if (concerns(question, booking)) condense(sums, booking, question.by);
        // Others are served between two days.
        await new Promise<void>((resolve) => clock.endOfTick(resolve));
      }
      return [...sums.values()];
    };
    const known = this.#pastSums.get(key);
    if (known) return known;
    const sums = addUp();
    const forget = (): void => void this.#pastSums.delete(key);
    if (this.#pastSums.size < questionsKept && days.length > 0) {
      this.#pastSums.set(key, sums);
      sums.then(() => clock.after(sumsKeptMs, forget), forget);
    }
    return sums;
  }

  /** Twice, since a sum that is taken before a commit fails holds what was never booked. */
  #pastChanged(): void {
    this.#pastSums.clear();
    this.#runtime.transaction.committed().catch(() => this.#pastSums.clear());
  }

  #firstDay(since: number): Booking[] {
    const wholeDay = this.#bookings.list(dayOf(since));
    return dayOf(since - 1) === dayOf(since) ? this.#restOfDay(wholeDay, since) : wholeDay;
  }

  /** A day that a wrong clock has put in the future counts only towards the total of all time. */
  #daysAfter(since: number): string[] {
    const [first, today] = [dayOf(since), dayOf(this.#runtime.clock.now())];
    return this.#days
      .list()
      .filter((day) => day > first && (day <= today || since === 0))
      .sort();
  }

  /** Where the single calls are no longer kept, the whole day counts. */
  #restOfDay(wholeDay: Booking[], since: number): Booking[] {
    const calls = wholeDay.length > 0 ? this.#calls.list(dayOf(since)) : [];
    if (calls.length < sum(wholeDay).calls) return wholeDay;
    const recent = Map.groupBy(
      calls.filter(({ at }) => at >= since),
      ({ booking }) => booking,
    );
    return [...recent].flatMap(([key, own]) => {
      const booking = this.#bookings.get(key);
      return booking ? { ...booking, ...sum(own) } : [];
    });
  }
}
