import {
  type Charge,
  type CostGrouping,
  type CostReport,
  costReport,
  type Spender,
} from "../../machines/spend/ledger.ts";
import type { Subject } from "../core.ts";
import { Turns } from "../fleet/turns.ts";
import { isClaude } from "../fleet/workforce.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Budgets } from "./budgets.ts";
import type { Ledger } from "./ledger.ts";

export interface Cursor {
  /** Bytes that have been read. */
  offset: number;
  /** A fork begins with its parent's entries, which were paid for there. */
  forkedAt: number;
}

export interface SpendParts {
  ledger: Ledger;
  budgets: Budgets;
  spenderOf(agent: Actor): Spender;
  readCharges(transcript: string, from: Cursor): Promise<{ charges: Charge[]; cursor: Cursor }>;
}

const cursorsKept = 100_000;

/**
 * Books what pi itself wrote into each session file. The file is the record, so nothing is lost while
 * the server is down, and a cursor that is committed with the sums counts nothing twice.
 */
export class Spend implements Subject {
  readonly #runtime: Runtime;
  readonly #parts: SpendParts;
  readonly #cursors: Collection<Cursor>;
  /** Files that their agent has left, until their last lines are booked. */
  readonly #left: Collection<{ transcript: string; spender: Spender }>;
  readonly #turns = new Turns();

  constructor(runtime: Runtime, parts: SpendParts) {
    this.#runtime = runtime;
    this.#parts = parts;
    this.#cursors = runtime.collection("spend-cursor");
    this.#left = runtime.collection("spend-left");
    runtime.onAnyStep(({ before, actor }) => {
      const transcript = before?.about.transcript;
      if (!before || !transcript || before.ended || isClaude(before)) return;
      if (!actor.ended && actor.about.transcript === transcript) return;
      const left = { transcript, spender: parts.spenderOf(before) };
      this.#left.put(transcript, left);
      runtime.transaction.afterCommit(() => void this.#read(transcript, left.spender, true));
    });
  }

  start(): void {
    this.#cursors.trim(cursorsKept);
    this.#runtime.clock.after(1000, () => void this.catchUp());
  }

  async readFrom(agent: Actor): Promise<void> {
    const { transcript } = agent.about;
    if (transcript && !isClaude(agent)) await this.#read(transcript, this.#parts.spenderOf(agent), false);
  }

  /** Also finds what pi spends between turns, such as on keeping its cache warm. */
  async catchUp(): Promise<void> {
    for (const { transcript, spender } of this.#left.list()) await this.#read(transcript, spender, true);
    for (const agent of this.#runtime.actors.all()) if (agent.about.transcript) await this.readFrom(agent);
  }

  /** Of what is booked by now. With `agent`, only that one and its subagents. */
  query({ by, since, agent }: { by: CostGrouping; since: number; agent?: string | undefined }): CostReport {
    const bookings = this.#parts.ledger.since(since);
    const chosen = agent ? bookings.filter((booking) => booking.agent === agent || booking.parent === agent) : bookings;
    return costReport(chosen, by, since);
  }

  #read(transcript: string, spender: Spender, wasLeft: boolean): Promise<void> {
    const { transaction, log } = this.#runtime;
    const read = async (): Promise<void> => {
      const from = this.#cursors.get(transcript) ?? { offset: 0, forkedAt: 0 };
      const { charges, cursor } = await this.#parts.readCharges(transcript, from);
      transaction.atomically(() => {
        if (wasLeft) this.#left.delete(transcript);
        if (cursor.offset !== from.offset) this.#cursors.put(transcript, cursor);
        if (charges.length === 0) return;
        this.#parts.budgets.charge(spender, charges);
        this.#parts.ledger.book(spender, charges, `${transcript}:${from.offset}`);
      });
      await transaction.committed();
    };
    return this.#turns
      .take(transcript, read)
      .catch((err: unknown) => log.warn({ err, actor: spender.agent }, "spend not read"));
  }
}
