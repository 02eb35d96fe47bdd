import { processKey } from "../../machines/agent.ts";
import { guestChart } from "../../machines/hosts/guest.ts";
import { type Marks, type Ownership, ownershipsOf } from "../../machines/procs/ownership.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Subject } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { until } from "../runtime/until.ts";
import type { ProcessTable, Seals } from "./ports.ts";

export interface Owned extends Ownership {
  ownerName: string;
  state: "agent" | "running" | "left" | "orphan";
}

export interface Measured extends Owned {
  /** The percent of a core that it used between two looks. */
  cpu: number;
  /** It wanted a core at both. */
  isBusy: boolean;
}

export interface Ended {
  ended: number[];
  survived: number[];
}

const jobPrefix = "job";
/** What forks while it is being ended is caught in the next round. */
const rounds = 5;
const sampleMs = 250;
/** Lets a server that has just started serve first. */
const firstSweepMs = 250;
/** By then all that an owner left has been ended, so what begins later has its mark from something that was spared. */
const markLastsMs = 60_000;

/** Subagents and tower runs. What a member or main leaves running, it may have left on purpose. */
const takesAlong = ({ about }: Actor): boolean => about.position === "subagent" || Boolean(about.actsFor);

/**
 * Ends what an owner started, once the owner has ended. No process is stored: each bears its owner's
 * token, so a server that has just started finds the orphans of its predecessor by looking.
 */
export class Procs implements Subject {
  readonly #runtime: Runtime;
  readonly #table: ProcessTable;
  readonly #seals: Seals;
  /** The labels of the checks and set-ups that run now. */
  readonly #jobs = new Map<string, string>();
  readonly #endings = new Map<string, Promise<void>>();
  /** When a subagent was last resumed after its mark had lapsed. What is older than that, it did not start. */
  readonly #lapsedUntil: Collection<number>;
  /** Subagents that have run in a pane. Any other began without a pane's variables. */
  readonly #seated: Collection<true>;
  #firstSweep: Promise<unknown> | undefined;
  #measuring: Promise<Measured[]> | undefined;
  #sweepIsDue = false;
  #isStopping = false;

  constructor(runtime: Runtime, table: ProcessTable, seals: Seals) {
    this.#runtime = runtime;
    this.#table = table;
    this.#seals = seals;
    this.#lapsedUntil = runtime.collection("mark-lapsed");
    this.#seated = runtime.collection("subagent-seated");
    runtime.onForget(subagentChart, ({ id }) => {
      for (const records of [this.#lapsedUntil, this.#seated]) records.delete(id);
    });
    runtime.onStep(subagentChart, ({ before, event, actor: { id, ended, since } }) => {
      if (event.type === "seated") this.#seated.put(id, true);
      if (before?.ended && !ended && since > before.since + markLastsMs) this.#lapsedUntil.put(id, since);
    });
    runtime.onAnyStep(({ before, actor }) => {
      if (before?.about.process && !actor.about.process && takesAlong(before)) {
        runtime.transaction.afterCommit(() => this.#sweepSoon());
      }
    });
  }

  start(): void {
    this.#runtime.clock.after(firstSweepMs, () => void this.#sweptOnce());
  }

  async stop(signal: AbortSignal): Promise<void> {
    // Another package's subagents work on without a server.
    const isRunning = (actor: Actor): boolean =>
      takesAlong(actor) && actor.about.process !== null && actor.chart !== guestChart;
    await until(this.#runtime, () => !this.#runtime.actors.all().some(isRunning), signal);
    this.#isStopping = true;
    this.#jobs.clear();
    await this.sweep();
  }

  /** Runs a check or set-up. All that bears `token` is ended when `work` settles, or sooner if the signal aborts. */
  async own<Result>(
    { label, signal }: { label: string; signal?: AbortSignal | undefined },
    work: (token: string) => Promise<Result>,
  ): Promise<Result> {
    await this.#sweptOnce();
    signal?.throwIfAborted();
    const id = newId(jobPrefix);
    const end = (): Promise<unknown> => this.#logged(this.end(({ owner }) => owner === id));
    this.#jobs.set(id, label);
    signal?.addEventListener("abort", end);
    try {
      return await work(this.#seals.issue(id));
    } finally {
      signal?.removeEventListener("abort", end);
      this.#jobs.delete(id);
      await end();
      // `sb stop` ended it, which is no verdict on it. Its job stays unfinished, for the next server.
      if (this.#isStopping && !signal?.aborted) await new Promise(() => {});
    }
  }

  async list(): Promise<Owned[]> {
    const found = await this.#ownerships(({ token }) => token);
    const agents = new Map(found.filter(({ isAgent }) => isAgent).map(({ owner, process }) => [owner, process]));
    return found.map((ownership) => {
      const actor = this.#runtime.actors.get(ownership.owner);
      const ownerName = actor?.about.name ?? this.#jobs.get(ownership.owner) ?? "a check or set-up";
      return {
        ...ownership,
        ownerName,
        state: this.#stateOf(ownership, actor, agents.get(ownership.owner)?.startedAt),
      };
    });
  }

  /** Those who ask together share one measurement. */
  measure(): Promise<Measured[]> {
    this.#measuring ??= this.#measure().finally(() => {
      this.#measuring = undefined;
    });
    return this.#measuring;
  }

  sweep(): Promise<Ended> {
    return this.end(({ state }) => state === "orphan");
  }

  end(chosen: (owned: Owned) => boolean): Promise<Ended> {
    return this.#endAll(async () => (await this.list()).filter(chosen));
  }

  /** Ends what runs under a slot whose holder has died. */
  endSlot(id: string): Promise<Ended> {
    return this.#endAll(async () => (await this.#ownerships(({ slot }) => slot)).filter(({ owner }) => owner === id));
  }

  async #measure(): Promise<Measured[]> {
    const { clock } = this.#runtime;
    const before = new Map((await this.list()).map(({ process }) => [processKey(process), process]));
    if (before.size === 0) return [];
    const since = clock.now();
    await new Promise<void>((resolve) => clock.after(sampleMs, resolve));
    const after = await this.list();
    const elapsed = clock.now() - since;
    return after.map((owned) => {
      const { cpuMs = 0, isRunnable = false } = before.get(processKey(owned.process)) ?? {};
      const cpu = Math.round(((owned.process.cpuMs - cpuMs) / elapsed) * 100);
      return { ...owned, cpu, isBusy: isRunnable && owned.process.isRunnable };
    });
  }

  #stateOf({ process, owner, isAgent }: Ownership, actor: Actor | undefined, runStart = 0): Owned["state"] {
    if (isAgent) return "agent";
    if (owner.startsWith(`${jobPrefix}-`)) return this.#jobs.has(owner) ? "running" : "orphan";
    if (!actor || !takesAlong(actor)) return actor?.about.process ? "running" : "left";
    if (!actor.about.process && process.startedAt > actor.since + markLastsMs) return "left";
    if (process.startedAt < (this.#lapsedUntil.get(owner) ?? 0)) return "left";
    // It began in a pane of a tmux that the subagent started, and that has ended since. Anybody may have typed there.
    if (process.marks.tmux && actor.chart === subagentChart && !this.#seated.get(owner)) return "left";
    // A resumed subagent has the token of its earlier runs, so age tells their processes apart.
    return !actor.about.process || process.startedAt < runStart ? "orphan" : "running";
  }

  async #ownerships(markOf: (marks: Marks) => string | undefined): Promise<Ownership[]> {
    const table = await this.#table.list();
    const agents = new Map<string, string>();
    for (const actor of this.#runtime.actors.all()) {
      const key = actor.about.process && processKey(actor.about.process);
      if (key && actor.chart.keys?.(actor).includes(key)) agents.set(key, actor.id);
    }
    return ownershipsOf(table, {
      server: this.#table.server,
      agentOf: (process) => agents.get(processKey(process)),
      markedOwner: (marks) => {
        const mark = markOf(marks);
        return mark ? this.#seals.read(mark) : null;
      },
    });
  }

  async #endAll(find: () => Promise<Ownership[]>): Promise<Ended> {
    const tried = new Map<string, Ownership["process"]>();
    for (let round = 0; round < rounds; round++) {
      const found = (await find()).filter(({ process, isAgent }) => !isAgent && !tried.has(processKey(process)));
      if (found.length === 0) break;
      const endings = found.map(({ process, owner }) => {
        const key = processKey(process);
        tried.set(key, process);
        if (!this.#endings.has(key)) this.#runtime.log.info({ owner, process: process.pid }, "ending a process");
        const ending = this.#endings.get(key) ?? this.#table[round === 0 ? "end" : "kill"](process);
        this.#endings.set(key, ending);
        return ending.finally(() => this.#endings.delete(key));
      });
      await Promise.allSettled(endings);
    }
    const outcome: Ended = { ended: [], survived: [] };
    for (const process of tried.values())
      outcome[this.#table.isAlive(process) ? "survived" : "ended"].push(process.pid);
    if (outcome.survived.length > 0) this.#runtime.log.warn({ pids: outcome.survived }, "processes outlived SIGKILL");
    return outcome;
  }

  #sweptOnce(): Promise<unknown> {
    this.#firstSweep ??= this.#logged(this.sweep());
    return this.#firstSweep;
  }

  /** Owners that end together share one look. */
  #sweepSoon(): void {
    if (this.#sweepIsDue) return;
    this.#sweepIsDue = true;
    this.#runtime.clock.after(20, () => {
      this.#sweepIsDue = false;
      void this.#logged(this.sweep());
    });
  }

  #logged(ending: Promise<unknown>): Promise<unknown> {
    return ending.catch((err: unknown) => this.#runtime.log.error({ err }, "could not read the process table"));
  }
}
