import { dayOf, nextMidnight, sum } from "../../machines/spend/amounts.ts";
import type { Booking, Charge, Spender } from "../../machines/spend/ledger.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

const bookingsKept = 200_000;
const callsKept = 50_000;
/** Beyond this, reading all is cheaper than asking for each day. */
const mostDaysAsked = 400;

/** Sums by day, agent, task and model; and the latest calls one by one, for questions that begin within a day. */
export class Ledger {
  readonly #runtime: Runtime;
  readonly #bookings: Collection<Booking>;
  readonly #calls: Collection<Charge & { booking: string }>;
  #count = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#bookings = runtime.collection("spend");
    this.#calls = runtime.collection("spend-call");
  }

  /** `source` names this batch of charges, and no other. */
  book(spender: Spender, charges: readonly Charge[], source: string): void {
    const { agent, task, tab, workspace, launched } = spender;
    const keyOf = ({ at, model }: Charge): string =>
      JSON.stringify([dayOf(at), agent, task, tab, workspace, model, launched]);
    let index = 0;
    for (const [key, own] of Map.groupBy(charges, keyOf)) {
      const [{ at, model }] = own as [Charge];
      const day = dayOf(at);
      const before = this.#bookings.get(key);
      this.#bookings.put(key, { ...spender, day, model, ...sum(before ? [before, ...own] : own) }, day);
      for (const charge of own) this.#calls.put(`${source}/${index++}`, { ...charge, booking: key }, day);
    }
    if (this.#count++ % 1000 > 0) return;
    this.#bookings.trim(bookingsKept);
    this.#calls.trim(callsKept);
  }

  /** A day at a time, so that a long span is never in memory at once. */
  *since(since: number): Generator<Booking> {
    const firstDay = dayOf(since);
    const isPartOfDay = dayOf(since - 1) === firstDay;
    const first = this.#bookings.list(firstDay);
    yield* isPartOfDay ? this.#restOfDay(first, since) : first;
    const now = this.#runtime.clock.now();
    if (now - since > mostDaysAsked * 86_400_000) yield* this.#bookings.list().filter(({ day }) => day > firstDay);
    else for (let at = nextMidnight(since); at <= now; at = nextMidnight(at)) yield* this.#bookings.list(dayOf(at));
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
