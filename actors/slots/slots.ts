import type { ProcessId } from "../../machines/chart.ts";
import { pauseChart } from "../../machines/fleet/pause.ts";
import { oneLine } from "../../machines/one-line.ts";
import { type SlotContext, slotChart } from "../../machines/slots/chart.ts";
import type { Core, Subject } from "../core.ts";
import { isPaused } from "../fleet/holds.ts";
import type { Procs } from "../procs/procs.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";
import { takesEvents } from "../runtime/restart-policy.ts";
import { until } from "../runtime/until.ts";

export type Slot = Actor<SlotContext>;

export interface SlotJob {
  label: string;
  workspace: string | null;
  signal?: AbortSignal | undefined;
}

export interface SlotPorts {
  /** What a command needs in its environment to count as the slot's, and as the job's. */
  variables(slot: string, token?: string): Record<string, string>;
  /** Whether its holder finished in good order while no server was there to hear it. */
  wasGivenBack(slot: string): boolean;
  forget(slot: string): void;
}

/** A socket closes a moment before its process ends. Presence goes on looking after these, slowly. */
const looksMs = [0, 20, 200];
const askersRemembered = 1000;

const askerOf = ({ context }: Slot): string => context.actor ?? `${context.by} in ${context.workspace}`;

/** One limit on heavy commands. The next slot goes to the asker that holds the fewest, and those take turns. */
export class Slots implements Subject {
  readonly #core: Core;
  readonly #procs: Procs;
  readonly ports: SlotPorts;
  readonly max: number;
  /** The journal row at which each asker last got a slot. */
  readonly #lastServed = new Map<string, number>();
  /** Slots of this server's own jobs, which may have begun before `start`. */
  readonly #ownJobs = new Set<string>();
  #isOffering = false;

  constructor(core: Core, procs: Procs, ports: SlotPorts, max: number) {
    const { runtime } = core;
    this.#core = core;
    this.#procs = procs;
    this.ports = ports;
    this.max = max;
    runtime.onStep(slotChart, ({ actor: { id, ended } }) => {
      if (ended) runtime.transaction.afterCommit(() => ports.forget(id));
      this.#offer();
    });
    runtime.onStep(pauseChart, () => this.#offer());
    runtime.onRecovery(slotChart, () => this.#offer());
    runtime.onJob(slotChart, "command.end", async (_, { id }) => {
      if (!ports.wasGivenBack(id)) await procs.endSlot(id);
      return { type: "cleared" as const };
    });
  }

  start(): void {
    const { runtime, presence } = this.#core;
    for (const { id, context } of this.all()) {
      if (context.holder) presence.check(id);
      else if (!this.#ownJobs.has(id))
        runtime.transaction.insist(() => runtime.tell(slotChart, id, { type: "abandoned" }));
    }
    runtime.transaction.insist(() => this.#offer());
  }

  all(): Slot[] {
    return this.#core.runtime.actors.living(slotChart);
  }

  of(agent: string): Slot[] {
    return this.#core.runtime.actors.living(slotChart, groupOf.parent(agent));
  }

  /** The slot that a command is already inside: by its environment, or by a holder among its ancestors. */
  around(named: string | null, ancestors: readonly ProcessId[]): Slot | undefined {
    const isAncestor = (holder: ProcessId | null): boolean =>
      ancestors.some(({ pid, start }) => pid === holder?.pid && start === holder.start);
    return this.all().find(
      ({ id, active, context }) => !active.has("waiting") && (id === named || isAncestor(context.holder)),
    );
  }

  /** Joins the line, unless it is in it. */
  request(id: string, context: SlotContext): Slot {
    const { runtime } = this.#core;
    return (
      runtime.actors.of(slotChart, id) ?? runtime.create(slotChart, id, { ...context, label: oneLine(context.label) })
    );
  }

  /** Whether it holds the slot, once it has stopped waiting. */
  async granted(id: string, signal: AbortSignal): Promise<boolean> {
    const { runtime } = this.#core;
    const isIn = (state: string): boolean => runtime.actors.get(id)?.active.has(state) ?? false;
    await until(runtime, () => !isIn("waiting"), signal);
    await runtime.transaction.committed();
    return isIn("holding");
  }

  release(id: string): void {
    this.#core.runtime.tell(slotChart, id, { type: "release" });
  }

  holderHungUp(id: string): void {
    for (const ms of looksMs) this.#core.runtime.clock.after(ms, () => this.#core.presence.check(id));
  }

  /** Runs a check or set-up in a slot, and ends all that it started. Under `sb pause` it neither starts nor returns. */
  async run<Result>(job: SlotJob, work: (env: Record<string, string>) => Promise<Result>): Promise<Result> {
    const { runtime } = this.#core;
    const { label, workspace, signal = new AbortController().signal } = job;
    const id = newId("slot");
    let result: Result;
    this.#ownJobs.add(id);
    try {
      this.request(id, { label, workspace, actor: null, by: "the net", holder: null });
      if (!(await this.granted(id, signal))) throw signal.reason ?? new Error("its slot was lost");
      result = await this.#procs.own(job, (token) => work(this.ports.variables(id, token)));
    } finally {
      this.#ownJobs.delete(id);
      runtime.transaction.insist(() => this.release(id));
    }
    await until(runtime, () => !isPaused(runtime), signal);
    return result;
  }

  #offer(): void {
    if (this.#isOffering) return;
    const { runtime } = this.#core;
    this.#isOffering = true;
    try {
      for (let next = this.#next(); next; next = this.#next()) {
        const facts = { taken: next.taken, max: this.max, paused: isPaused(runtime) };
        const slot = runtime.ask(slotChart, next.slot.id, { type: "offer", facts });
        if (slot.active.has("waiting")) return;
        if (this.#lastServed.size > askersRemembered) this.#lastServed.clear();
        this.#lastServed.set(askerOf(slot), slot.seq);
      }
    } finally {
      this.#isOffering = false;
    }
  }

  #next(): { slot: Slot; taken: number } | undefined {
    const { waiting = [], taken = [] } = Object.groupBy(this.all(), ({ active }) =>
      active.has("waiting") ? "waiting" : "taken",
    );
    const held = Map.groupBy(taken, askerOf);
    const holds = (slot: Slot): number => held.get(askerOf(slot))?.length ?? 0;
    const served = (slot: Slot): number => this.#lastServed.get(askerOf(slot)) ?? 0;
    const [slot] = waiting
      .filter(({ supervision }) => takesEvents(supervision))
      .sort((a, b) => holds(a) - holds(b) || served(a) - served(b) || a.seq - b.seq);
    return slot && { slot, taken: taken.length };
  }
}
