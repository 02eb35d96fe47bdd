import type { Address, Contact } from "../link/ports.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Timer } from "../runtime/timers.ts";
import type { Parcel } from "./parcels.ts";

export const mostPerBox = 500;
const pace = { items: 30, ms: 60_000 };

/** Its text lies apart, so that looking through the line stays cheap. */
interface Place {
  from: Contact;
  item: string;
  isNotice: boolean;
}

type Show = (from: Contact, parcel: Parcel<"item">) => void;

const keyOf = ({ device }: Address, item: string): string => `${device}/${item}`;

/**
 * Lets each box put only so many items a minute into the queue, since each costs journal rows and may call the boss.
 * The rest wait in line, questions first, and one that is withdrawn meanwhile never shows.
 */
export class PacedItems {
  readonly #show: Show;
  /** By box: how many it has shown in its running minute. */
  readonly #counts: Collection<number>;
  /** Scoped by box. */
  readonly #line: Collection<Place>;
  readonly #parcels: Collection<Parcel<"item">>;
  readonly #minute: Timer<string>;

  constructor(runtime: Runtime, show: Show) {
    this.#show = show;
    this.#counts = runtime.collection("box-item-count");
    this.#line = runtime.collection("box-item-line");
    this.#parcels = runtime.collection("box-item-parcel");
    this.#minute = runtime.timers.topic<string>("box-item-minute", (device) => this.#release(device));
  }

  offer(from: Contact, parcel: Parcel<"item">): void {
    const { device } = from;
    const count = this.#counts.get(device) ?? 0;
    if (count === 0) this.#minute.set(device, pace.ms, device);
    if (count < pace.items) {
      this.#counts.put(device, count + 1);
      this.#show(from, parcel);
      return;
    }
    const { item, request } = parcel;
    this.#line.put(keyOf(from, item), { from, item, isNotice: request.takes.length === 0 }, device);
    this.#parcels.put(keyOf(from, item), parcel);
    if (this.#line.count(device) <= mostPerBox) return;
    const line = this.#line.list(device);
    this.withdraw(from, (line.find(({ isNotice }) => isNotice) ?? (line[0] as Place)).item);
  }

  withdraw(from: Address, item: string): void {
    this.#line.delete(keyOf(from, item));
    this.#parcels.delete(keyOf(from, item));
  }

  withdrawAll({ team, device }: Address): void {
    for (const { from, item } of this.#line.list(device)) if (from.team === team) this.withdraw(from, item);
  }

  #release(device: string): void {
    this.#counts.delete(device);
    const line = this.#line.list(device).sort((a, b) => Number(a.isNotice) - Number(b.isNotice));
    for (const { from, item } of line.slice(0, pace.items)) {
      const parcel = this.#parcels.get(keyOf(from, item)) as Parcel<"item">;
      this.withdraw(from, item);
      this.offer(from, parcel);
    }
  }
}
