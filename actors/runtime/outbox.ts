import type { EventObject } from "xstate";
import type { JobFailed } from "../../machines/chart.ts";
import { reasonOf } from "../../machines/refusal.ts";
import type { Collection, Log, Store } from "./ports.ts";
import type { Transaction } from "./transaction.ts";

export interface Job {
  key: string;
  actor: string;
  effect: EventObject;
}

/** An event for the job's actor, or more to do in the commit that finishes the job. */
export type JobResult<Event> = Event | (() => void) | undefined;

export interface JobRunner {
  /** `again` is true after a restart: the job may have been done, in part or whole. */
  run(job: Job, again: boolean): Promise<JobResult<EventObject>>;
  tell(actor: string, event: EventObject): void;
}

/** Effects on the world. Each is stored with the step that asked for it, and deleted with the event that answers. */
export class Outbox {
  readonly #jobs: Collection<Job>;
  readonly #transaction: Transaction;
  readonly #log: Log;
  readonly #runner: JobRunner;

  constructor(store: Store, transaction: Transaction, log: Log, runner: JobRunner) {
    this.#jobs = store.collection("job");
    this.#transaction = transaction;
    this.#log = log;
    this.#runner = runner;
  }

  add(job: Job): void {
    this.#jobs.put(job.key, job, job.actor);
    this.#transaction.afterCommit(() => void this.#run(job, false));
  }

  has(actor: string): boolean {
    return this.#jobs.count(actor) > 0;
  }

  /** Runs what the last server left unfinished. */
  start(): void {
    for (const job of this.#jobs.list()) void this.#run(job, true);
  }

  async #run(job: Job, again: boolean): Promise<void> {
    const result = await this.#runner.run(job, again).catch((error: unknown): JobFailed => {
      this.#log.warn({ actor: job.actor, job: job.effect.type }, "job failed");
      return { type: "job.failed", job: job.effect.type, reason: reasonOf(error) };
    });
    this.#transaction.insist(() => {
      this.#jobs.delete(job.key);
      if (typeof result === "function") result();
      else if (result) this.#runner.tell(job.actor, result);
    });
  }
}
