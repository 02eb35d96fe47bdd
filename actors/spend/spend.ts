import type { Amounts } from "../../machines/spend/amounts.ts";
import {
  type Charge,
  type CostQuestion,
  type CostReport,
  concerns,
  costReport,
  type Spender,
} from "../../machines/spend/ledger.ts";
import { boundOf } from "../bounded.ts";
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
  /** Known only of a one-shot run's file. */
  begunAt?: number;
  claude?: ClaudeCursor;
}

export interface ClaudeCursor {
  /** The conversation's file and its subagents', each with its last answer and what was booked for that. */
  files: Record<string, { offset: number; last: string; booked: Amounts }>;
  booked: Amounts;
  /** The time of the latest answer. */
  at: number;
}

type Program = "pi" | "claude";

interface Source {
  transcript: string;
  program: Program;
  spender: Spender;
  /** For a file that its agent has left: from when on it gains no more lines. */
  completeAt?: number;
}

type Reader = (transcript: string, from: Cursor) => Promise<{ charges: Charge[]; cursor: Cursor }>;

export interface SpendParts {
  ledger: Ledger;
  budgets: Budgets;
  spenderOf(agent: Actor): Spender;
  readers: Record<Program, Reader>;
}

/** A file that is named by its conversation's id is the same one wherever it is moved, with a home folder or by Claude Code. */
export const fileKey = (transcript: string): string =>
  transcript.match(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\.jsonl$/)?.[0] ?? transcript;

const cursorsKept = 100_000;
/** They share their waits for the disk and the commit. */
const readAtOnce = 50;
/** Claude Code writes its total after its last hook. */
const lastLinesMs: Readonly<Record<Program, number>> = { pi: 0, claude: 5000 };

/**
 * Books what each agent itself wrote into its session file. The file is the record, so nothing is lost while
 * the server is down, and a cursor that is committed with the sums counts nothing twice.
 */
export class Spend implements Subject {
  readonly #runtime: Runtime;
  readonly #parts: SpendParts;
  readonly #cursors: Collection<Cursor>;
  /** Files that their agent has left, until their last lines are booked. */
  readonly #left: Collection<Source>;
  readonly #turns = new Turns();
  #filesBegun = 0;

  constructor(runtime: Runtime, parts: SpendParts) {
    this.#runtime = runtime;
    this.#parts = parts;
    this.#cursors = runtime.collection("spend-cursor");
    this.#left = runtime.collection("spend-left");
    runtime.onAnyStep(({ before, actor }) => {
      const transcript = before?.about.transcript;
      if (!before || !transcript || before.ended) return;
      if (!actor.ended && actor.about.transcript === transcript) return;
      this.#leave(this.#sourceOf(before, transcript));
    });
  }

  start(): void {
    this.#runtime.clock.after(1000, () => void this.#catchUp(() => true));
  }

  async readFrom(agent: Actor): Promise<void> {
    const { transcript } = agent.about;
    if (transcript) await this.#read(this.#sourceOf(agent, transcript));
  }

  /** Books the file of a one-shot run in an agent's shell. Any report may be the run's last. */
  readFor(agent: Actor, transcript: string, program: Program): Promise<void> {
    const source = { ...this.#sourceOf(agent, transcript), program };
    if (lastLinesMs[program] > 0) this.#leave(source);
    return this.#read(source);
  }

  /** The same for a run without a file. Its cursor counts entries, so those that are sent again are booked once. */
  bookFor(agent: Actor, run: string, skipped: number, entries: readonly (Charge | undefined)[]): Promise<void> {
    return this.#read(this.#sourceOf(agent, run), async (_, { offset }) => ({
      charges: entries.slice(Math.max(0, offset - skipped)).filter((charge) => charge !== undefined),
      cursor: { offset: Math.max(offset, skipped + entries.length), forkedAt: 0 },
    }));
  }

  /** For a file whose own entries do not say that it is a fork. */
  forked(transcript: string, forkedAt = this.#runtime.clock.now()): void {
    const key = fileKey(transcript);
    if (!this.#cursors.get(key)?.offset) this.#cursors.put(key, { offset: 0, forkedAt });
  }

  /** For a file that was made after `at`. What was read earlier under its name was another file. */
  begun(transcript: string, at: number): void {
    const key = fileKey(transcript);
    if ((this.#cursors.get(key)?.begunAt ?? 0) < at) this.#cursors.put(key, { offset: 0, forkedAt: at, begunAt: at });
  }

  /** Reads the files first, which finds what pi spends between turns, such as on keeping its cache warm. */
  async report(question: CostQuestion): Promise<CostReport> {
    await this.#catchUp((spender) => concerns(question, spender));
    return this.#parts.ledger.report(question);
  }

  /** Of what is booked by now, for a caller inside a transaction. */
  query({ by, since }: Omit<CostQuestion, "agent">): CostReport {
    return costReport(this.#parts.ledger.since(since), by, since);
  }

  async #catchUp(isWanted: (spender: Spender) => boolean): Promise<void> {
    for (const left of this.#left.list()) if (isWanted(left.spender)) await this.#read(left);
    const agents = this.#runtime.actors
      .all()
      .filter((agent) => agent.about.transcript && isWanted(this.#parts.spenderOf(agent)));
    while (agents.length > 0) await Promise.all(agents.splice(0, readAtOnce).map((agent) => this.readFrom(agent)));
  }

  /** Spares the files in use, however old, which would be booked again. Like any trim, it runs only now and then. */
  #trimCursors(): void {
    const keep = boundOf(this.#cursors, cursorsKept);
    if (this.#filesBegun++ % Math.ceil(keep / 50) !== 0) return;
    const users = [...this.#runtime.actors.all().map(({ about }) => about), ...this.#left.list()];
    const keys = users.flatMap(({ transcript }) => (transcript ? fileKey(transcript) : []));
    const spared = new Map(keys.map((key) => [key, this.#cursors.get(key)]));
    this.#cursors.trim(keep);
    for (const [key, cursor] of spared) if (cursor && !this.#cursors.get(key)) this.#cursors.put(key, cursor);
  }

  #leave(source: Source): void {
    const { clock, transaction } = this.#runtime;
    const waitMs = lastLinesMs[source.program];
    const left = { ...source, completeAt: clock.now() + waitMs };
    this.#left.put(source.transcript, left);
    transaction.afterCommit(() => clock.after(waitMs * 1.1, () => void this.#read(left)));
  }

  #sourceOf(agent: Actor, transcript: string): Source {
    return { transcript, program: isClaude(agent) ? "claude" : "pi", spender: this.#parts.spenderOf(agent) };
  }

  #read({ transcript, program, spender, completeAt }: Source, reader = this.#parts.readers[program]): Promise<void> {
    const { transaction, log, clock } = this.#runtime;
    const key = fileKey(transcript);
    const read = async (): Promise<void> => {
      const from = this.#cursors.get(key) ?? { offset: 0, forkedAt: 0 };
      const isLast = completeAt !== undefined && clock.now() >= completeAt;
      const { charges, cursor } = await reader(transcript, from);
      if (!isLast && cursor.offset === from.offset && charges.length === 0) return;
      transaction.atomically(() => {
        if (isLast) this.#left.delete(transcript);
        if (cursor.offset !== from.offset) this.#cursors.put(key, cursor);
        if (from.offset === 0) this.#trimCursors();
        if (charges.length === 0) return;
        this.#parts.budgets.charge(spender, charges);
        this.#parts.ledger.book(spender, charges, `${key}${from.begunAt ?? ""}:${from.offset}`);
      });
      await transaction.committed();
    };
    return this.#turns
      .take(key, read)
      .catch((err: unknown) => log.warn({ err, actor: spender.agent }, "spend not read"));
  }
}
