import type { Step } from "../../machines/actor-view.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { type Actor, storedForm } from "./actor.ts";
import type { Clock, Log, Store } from "./ports.ts";

export interface Commit {
  /** The newest value of each actor that changed. */
  actors: readonly Actor[];
  steps: readonly Step[];
}

interface Batch {
  changes: { actor: Actor; step: Step; undo: () => void }[];
  afterwards: (() => void)[];
  done: PromiseWithResolvers<void>;
}

const retryMs = 1000;

/** A refusal that is no answer: the actor that was asked takes no events now. All that led to it is undone. */
export class Unavailable extends Refusal {
  readonly isNoAnswer = true;
}

const isAnswer = (error: unknown): boolean => error instanceof Refusal && !("isNoAnswer" in error);

/**
 * Commit, then tell. All that happens in one tick shares one commit. Memory changes at once, so that
 * later commands see it, and is undone if the commit fails; whatever the outside can see waits for it.
 */
export class Transaction {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #listeners = new Set<(commit: Commit) => void>();
  #batch: Batch | undefined;

  constructor(store: Store, clock: Clock, log: Log) {
    this.#store = store;
    this.#clock = clock;
    this.#log = log;
    store.onWrite(() => this.#open());
  }

  record(actor: Actor, step: Step, undo: () => void): void {
    this.#open().changes.push({ actor, step, undo });
  }

  /** Runs after the commit, and never if the work is rolled back. */
  afterCommit(run: () => void): void {
    this.#open().afterwards.push(run);
  }

  /** Returns a function that stops listening. */
  onCommit(listener: (commit: Commit) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Settles when all that has happened so far is on disk, or has been rolled back. */
  committed(): Promise<void> {
    return this.#batch?.done.promise ?? Promise.resolve();
  }

  /**
   * Runs `look` at a moment when memory holds only what is on disk. Awaiting `committed` is not enough for a stream's
   * first item: before the awaiter goes on, the next request may have written again.
   */
  async whenSettled<Result>(look: () => Result | Promise<Result>): Promise<Result> {
    while (this.#batch) await this.#batch.done.promise.catch(() => {});
    return look();
  }

  /** All of `work` or none of it. A refusal is an answer and not a fault, so what led to it is kept. */
  atomically<Result>(work: () => Result, { keepRefused = true } = {}): Result {
    const changes = this.#batch?.changes.length ?? 0;
    const afterwards = this.#batch?.afterwards.length ?? 0;
    this.#store.mark();
    let result: Result;
    try {
      result = work();
    } catch (error) {
      if (keepRefused && isAnswer(error)) this.#store.keep();
      else {
        this.#store.revert();
        for (const { undo } of this.#batch?.changes.splice(changes).reverse() ?? []) undo();
        this.#batch?.afterwards.splice(afterwards);
      }
      throw error;
    }
    this.#store.keep();
    return result;
  }

  /** For news that nobody will send again, such as a job's result: tries until the disk and the actors take it. */
  insist(work: () => void): void {
    const again = (error: unknown): void => {
      this.#log.error({ err: error }, "could not record; trying again");
      this.#clock.after(retryMs, () => this.insist(work));
    };
    try {
      this.atomically(work);
    } catch (error) {
      if (!(error instanceof Refusal)) return void again(error);
      if (!isAnswer(error)) return void this.#clock.after(retryMs, () => this.insist(work));
    }
    this.committed().catch(again);
  }

  #open(): Batch {
    if (this.#batch) return this.#batch;
    const batch: Batch = { changes: [], afterwards: [], done: Promise.withResolvers() };
    batch.done.promise.catch((error: unknown) => this.#log.error({ err: error }, "commit failed"));
    this.#batch = batch;
    this.#clock.endOfTick(() => this.#commit(batch));
    return batch;
  }

  #commit({ changes, afterwards, done }: Batch): void {
    const actors = [...new Map(changes.map(({ actor }) => [actor.id, actor])).values()];
    const steps = changes.map(({ step }) => step);
    try {
      this.#store.commit(actors.map(storedForm), steps);
    } catch (error) {
      for (const { undo } of changes.reverse()) undo();
      done.reject(new Refusal("not-saved", `nothing was saved: ${reasonOf(error)}. Check the disk, then try again.`));
      return;
    } finally {
      this.#batch = undefined;
    }
    done.resolve();
    if (steps.length > 0) for (const listener of this.#listeners) this.#guarded(() => listener({ actors, steps }));
    for (const run of afterwards) this.#guarded(run);
  }

  #guarded(run: () => void): void {
    try {
      run();
    } catch (error) {
      this.#log.error({ err: error }, "a step after the commit threw");
    }
  }
}
