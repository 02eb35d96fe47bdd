import type { Profile } from "../../machines/agent.ts";
import { folderOf } from "../../machines/hosts/workspace.ts";
import { type Delivery, deliveryOf } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { nudgeText } from "../../machines/tower/prompts.ts";
import { runChart, runIsOver } from "../../machines/tower/run-chart.ts";
import { tickMs } from "../../machines/tower/run-machine.ts";
import type { Assignment, RunContext, RunEvent, RunKind } from "../../machines/tower/run-types.ts";
import type { Core, Subject } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import { takesEvents } from "../runtime/restart-policy.ts";
import { until } from "../runtime/until.ts";
import type { Desk, Run, RunPlace, RunPolicy, ToolCall, TowerSettings } from "./ports.ts";
import { type Closing, runRunJobs } from "./run-jobs.ts";

const readingTools = ["read", "grep", "find", "ls"] as const;
/** A run can call none of these, so it need not load them. */
export const leanArgs = ["--no-mcp", "--no-skills", "--no-prompt-templates", "--no-themes"] as const;

export interface Room {
  running: number;
  limit: number;
}

/** Something that waits for room to run. The lowest rank goes first, then the oldest. */
export interface Candidate {
  rank: number;
  since: number;
  admit(room: Room): void;
}

export type RunRequest = Pick<Assignment, "kind"> &
  Partial<Pick<Assignment, "subject" | "peer" | "cwd" | "tools" | "maxTurns">> & { args?: readonly string[] };

const isRun = (actor: Actor<RunContext> | undefined): actor is Run => actor?.context.kind !== undefined;

/** Runs of every kind: their turn to start, their pi, their time. What each is for is its policy's business. */
export class Runs implements Subject {
  readonly #core: Core;
  readonly #settings: TowerSettings;
  readonly #place: RunPlace;
  readonly #policies = new Map<RunKind, RunPolicy>();
  readonly #sources: (() => Candidate[])[] = [];
  readonly #holds: ((actor: string) => boolean)[] = [];
  /** Each run's first messages. They are pushed at each connection, and its session file keeps them from doubling. */
  readonly #briefs: Collection<Delivery[]>;
  readonly #closings: Collection<Closing>;
  readonly #vetting = new Set<{ run: string }>();
  #scheduled = false;
  #stopping = false;

  constructor(core: Core, settings: TowerSettings, place: RunPlace) {
    const { runtime, presence, mail } = core;
    this.#core = core;
    this.#settings = settings;
    this.#place = place;
    this.#briefs = runtime.collection("run-brief");
    this.#closings = runtime.collection("run-closing");
    runRunJobs(core, place, this.#closings, settings.towerRuns.keep);

    presence.register(runChart, {
      profile: (actor) => this.#profileOf(actor),
      arrived: ({ id }, launched) =>
        runtime.ask(runChart, id, { type: "connected", ...launched, facts: { now: runtime.clock.now() } }),
      report: (run, report) => {
        if (!isRun(run)) return;
        const owes = report.activity === "idle" && this.policyOf(run).owed(run, null).length > 0;
        const facts = { now: runtime.clock.now(), unread: mail.inbox(run.id).some(({ wakes }) => wakes), owes };
        runtime.tell(runChart, run.id, { type: "report", ...report, facts });
      },
    });
    presence.onLink((id, connected) => {
      const brief = connected && runtime.actors.of(runChart, id)?.active.has("live") && this.#briefs.get(id);
      if (brief) queueMicrotask(() => presence.push(id, "messages", brief));
    });

    const tick = runtime.timers.topic<string>("run-tick", (id) => {
      const held = this.isHeld(id) || [...this.#vetting].some(({ run }) => run === id);
      runtime.tell(runChart, id, { type: "tick", facts: { now: runtime.clock.now(), held } });
    });
    runtime.onEffect(runChart, "tick.arm", (_, { id }) => tick.set(id, tickMs, id));
    this.#on("brief.send", (run) => {
      // A conversation's file may hold the same message from a run that failed.
      const deliveries = this.policyOf(run)
        .begin(run)
        .map((message) => ({ ...deliveryOf(message), id: `${run.id}/${message.id}`, wakes: true }));
      this.#briefs.put(run.id, deliveries);
    });
    this.#on("nudge.send", (run) =>
      mail.notify(run.id, nudgeText(this.policyOf(run).owed(run, null)), { wakes: true }),
    );
    this.#on("work.settle", (run) => {
      const { note = null, wakeAfter = null } = this.#closings.get(run.id) ?? {};
      this.policyOf(run).settle(run, note, wakeAfter);
    });
    runtime.onStep(runChart, ({ before, actor: { id, ended } }) => {
      if (!ended || before?.ended) return;
      tick.clear(id);
      this.#briefs.delete(id);
      this.#closings.delete(id);
      const unread = mail.inbox(id).map((envelope) => envelope.id);
      mail.settle(id, unread, "failed");
      this.schedule();
    });
    runtime.onRecovery(runChart, () => this.schedule());
    this.addSource(() =>
      this.#living("live.queued")
        .filter(({ supervision }) => takesEvents(supervision))
        .map(({ id, since }) => ({
          rank: 2,
          since,
          // Such a run may wait long for a confirm, so it never takes the last place.
          admit: ({ running, limit }) =>
            this.isHeld(id) ||
            runtime.ask(runChart, id, { type: "admit", facts: { running, limit: Math.max(1, limit - 1) } }),
        })),
    );
  }

  start(): void {
    this.schedule();
  }

  stop(signal: AbortSignal): Promise<boolean> {
    const { runtime } = this.#core;
    this.#stopping = true;
    const started = (): Actor[] => runtime.actors.living(runChart).filter(({ active }) => !active.has("live.queued"));
    for (const { id } of started()) runtime.tell(runChart, id, { type: "interrupt", by: "stop" });
    return until(runtime, () => started().length === 0, signal);
  }

  get stopping(): boolean {
    return this.#stopping;
  }

  register(kind: RunKind, policy: RunPolicy): void {
    this.#policies.set(kind, policy);
  }

  policyOf({ context: { kind } }: Run): RunPolicy {
    const policy = this.#policies.get(kind);
    if (!policy) throw new Error(`no policy for ${kind} runs`);
    return policy;
  }

  addSource(candidates: () => Candidate[]): void {
    this.#sources.push(candidates);
  }

  /** While this holds of a desk or a run, it starts no run and its time stands still. Call `schedule` when it ends. */
  holdWhile(isHeld: (actor: string) => boolean): void {
    this.#holds.push(isHeld);
  }

  isHeld(actor: string): boolean {
    return this.#holds.some((holds) => holds(actor));
  }

  get(id: string | undefined): Run | undefined {
    const actor = this.#core.runtime.actors.of(runChart, id);
    return isRun(actor) ? actor : undefined;
  }

  /** The run behind a call. It can act from its brief until it ends. */
  acting(actor: Actor | null): Run {
    const run = this.get(actor?.id);
    if (run?.active.has("live.briefed")) return run;
    throw new Refusal("run-over", runIsOver);
  }

  /** The same, if its chart allows what the call asks for. */
  permit(actor: Actor | null, event: RunEvent): Run {
    return this.#core.runtime.ask(runChart, this.acting(actor).id, event) as Run;
  }

  /** A run beside the desk's own, with a fresh context and a pi of its own. It waits for room. */
  request(desk: Desk, { args = [], ...request }: RunRequest): Run {
    const { runtime } = this.#core;
    const id = newId("r");
    runtime.create(runChart, id, { model: this.modelOf(desk), args: [...leanArgs, ...args], fit: null });
    this.schedule();
    return runtime.ask(runChart, id, { type: "assign", assignment: this.assignment(id, desk, request) }) as Run;
  }

  modelOf({ context }: Desk): string | null {
    const { towerModel, headModel } = this.#settings;
    return (context.workspace === null ? headModel : undefined) ?? towerModel ?? null;
  }

  assignment(run: string, { id, context }: Desk, given: Pick<Assignment, "kind"> & Partial<Assignment>): Assignment {
    const { name, workspace } = context;
    const { turns, minutes } = this.#settings.towerRuns;
    return {
      desk: id,
      deskName: name,
      workspace,
      cwd: workspace === null ? this.#place.emptyFolder() : folderOf(workspace),
      transcript: this.#core.launcher.transcriptPath(run),
      tools: workspace === null ? [] : readingTools,
      maxTurns: turns,
      maxMinutes: minutes,
      boss: [],
      peer: null,
      subject: null,
      ...given,
    };
  }

  async vet(run: Run, call: ToolCall, signal: AbortSignal): Promise<void> {
    const pending = { run: run.id };
    this.#vetting.add(pending);
    try {
      await this.policyOf(run).vet?.(run, call, signal);
    } finally {
      this.#vetting.delete(pending);
    }
  }

  /** Returns whether the run may take another turn. */
  turnEnded(id: string, said: string): boolean {
    const { runtime } = this.#core;
    const run = this.get(id);
    if (!run || run.ended) return false;
    if (said) this.policyOf(run).said?.(run, said);
    return runtime.ask(runChart, id, { type: "turn" }).active.has("live");
  }

  finish(run: Run, closing: Closing): void {
    const { wakeAfter } = closing;
    const owed = this.policyOf(run).owed(run, wakeAfter);
    // The note is no part of the event, since that is journalled.
    this.#closings.put(run.id, closing);
    try {
      this.#core.runtime.ask(runChart, run.id, { type: "done", wakeAfter, facts: { owed } });
    } catch (error) {
      this.#closings.delete(run.id);
      throw error;
    }
  }

  /** Starts what there is room for: in this tick, so in this commit, but outside the step that asked. */
  schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.#core.runtime.transaction.insist(() => this.#admitCandidates());
    });
  }

  /** They are sought afresh at each try: after a failed commit, an earlier candidate may be running already. */
  #admitCandidates(): void {
    const limit = this.#settings.towerRuns.max;
    const running = (): number => this.#living().filter(({ active }) => !active.has("live.queued")).length;
    if (this.#stopping || running() >= limit) return;
    const candidates = this.#sources.flatMap((source) => source());
    for (const { admit } of candidates.sort((a, b) => a.rank - b.rank || a.since - b.since)) {
      try {
        if (running() < limit) admit({ running: running(), limit });
      } catch (error) {
        // One that crashes on it must not keep the others waiting.
        if (!(error instanceof Refusal)) throw error;
      }
    }
  }

  #living(state?: string): Run[] {
    const runs = this.#core.runtime.actors.living(runChart).filter(isRun);
    return state ? runs.filter(({ active }) => active.has(state)) : runs;
  }

  #on(effect: "brief.send" | "nudge.send" | "work.settle", handle: (run: Run) => void): void {
    this.#core.runtime.onEffect(runChart, effect, (_, run) => isRun(run) && handle(run));
  }

  #profileOf(run: Actor<RunContext>): Profile {
    const { name } = run.about;
    const idle = { name, position: null, prompt: "", allowedTools: [], footer: name, interrupted: false };
    if (!isRun(run) || run.active.has("live.starting")) return idle;
    const position = run.context.workspace === null ? "head" : "tower";
    return { ...idle, position, prompt: this.policyOf(run).prompt(run), allowedTools: run.context.tools };
  }
}
