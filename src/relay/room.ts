import { emptyRoster, extended, type Roster } from "../link/crypto/roster.ts";
import type { RelayStore, Signal } from "./store.ts";

/** A connection, as its room sees it. */
export interface Guest {
  readonly device: string;
  hear(signal: Signal): void;
}

/** A team that has connections to this process. Its roster is only a checked copy of the store's. */
export class Room {
  readonly team: string;
  readonly guests = new Set<Guest>();
  roster: Roster;
  readonly #store: RelayStore;
  readonly #listening: Promise<() => void>;
  #reading: Promise<unknown>;
  #second = 0;
  #counts = { stored: 0, live: 0 };

  constructor(team: string, store: RelayStore) {
    this.team = team;
    this.roster = emptyRoster(team);
    this.#store = store;
    this.#listening = store.subscribe(team, (signal) => {
      for (const guest of this.guests) guest.hear(signal);
    });
    this.#reading = this.#listening.catch(() => {});
  }

  /** Resolves with a roster that has all that was stored before the call. */
  refresh(): Promise<Roster> {
    const read = this.#reading.then(async () => {
      await this.#listening;
      this.roster = (await this.#store.roster(this.team, this.roster.hashes.length)).reduce(extended, this.roster);
      return this.roster;
    });
    this.#reading = read.catch(() => {});
    return read;
  }

  /** Adds to the team's traffic in this second, and returns the sum. */
  count(kind: "stored" | "live", items: number): number {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.#second) this.#counts = { stored: 0, live: 0 };
    this.#second = second;
    this.#counts[kind] += items;
    return this.#counts[kind];
  }

  close(): void {
    this.#listening.then((stop) => stop()).catch(() => {});
  }
}
