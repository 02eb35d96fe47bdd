import { coalesced } from "../../actors/coalesced.ts";
import { emptyRoster, extended, type Roster } from "../link/crypto/roster.ts";
import type { RelayStore, Signal, TeamStore } from "./store.ts";

/** A connection, as its room sees it. */
export interface Guest {
  readonly device: string;
  hear(signal: Signal): void;
}

/** A team that has connections to this process. Its roster is only a checked copy of the store's. */
export class Room {
  readonly team: string;
  readonly store: TeamStore;
  readonly guests = new Set<Guest>();
  roster: Roster;
  /** What `roster` was made from. */
  readonly entries: Buffer[] = [];
  #second = 0;
  #counts = { stored: 0, live: 0 };

  constructor(team: string, store: RelayStore) {
    this.team = team;
    this.roster = emptyRoster(team);
    this.store = store.open(team, (signal) => {
      this.#countFromAfar(signal);
      for (const guest of this.guests) guest.hear(signal);
    });
  }

  /** Resolves with a roster that has all that was stored before the call. */
  async refresh(): Promise<Roster> {
    await this.#read();
    return this.roster;
  }

  /** Adds to the team's traffic in this second, and returns the sum. */
  count(kind: "stored" | "live", items: number): number {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.#second) this.#counts = { stored: 0, live: 0 };
    this.#second = second;
    this.#counts[kind] += items;
    return this.#counts[kind];
  }

  readonly #read = coalesced(async () => {
    const added = await this.store.roster(this.entries.length);
    this.roster = added.reduce(extended, this.roster);
    this.entries.push(...added);
  });

  /** The team's rates hold for all relays together. */
  #countFromAfar(signal: Signal): void {
    if (signal.type !== "mail" && signal.type !== "live") return;
    for (const { device } of this.guests) if (device === signal.from) return;
    if (signal.type === "mail") this.count("stored", signal.count);
    else this.count("live", 1);
  }
}
