import { oneLine } from "../../machines/one-line.ts";
import { sessionChart, waitsOnBackground } from "../../machines/session/chart.ts";
import { type StallContext, stallChart } from "../../machines/stall/chart.ts";
import type { Core, Subject } from "../core.ts";
import type { Holds } from "../fleet/holds.ts";
import { interrupt, isClaude, isWorking, onWorkChange } from "../fleet/workforce.ts";
import type { Procs } from "../procs/procs.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Slots } from "../slots/slots.ts";

export interface Pulse {
  quietMs: number;
  /** Its longest-running tool call. */
  tool: { name: string; ms: number } | null;
}

export interface StallParts {
  settings: { quietMinutes: number; toolMinutes: number; backoffMinutes: number };
  holds: Holds;
  procs: Procs;
  slots: Slots;
  /** Claude Code answers no probe. */
  pulseOfClaude(agent: string): Promise<Pulse>;
  hasTower(workspace: string): boolean;
  tellTower(workspace: string, text: string): void;
}

const minute = 60_000;
/** Percent of one core. */
const burning = 50;

const spanWords = (ms: number): string =>
  ms < 2 * minute ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / minute)} minutes`;

/** Asks working agents how they fare. It has a timer only while one works, and it never ends anything itself. */
export class Stalls implements Subject {
  readonly #core: Core;
  readonly #parts: StallParts;
  readonly #lookMs: number;
  /** Probes in a row without an answer. Counted and not timed, so that the computer's sleep is no silence. */
  #unanswered = new Map<string, number>();
  #isLooking = false;

  constructor(core: Core, parts: StallParts) {
    const { runtime } = core;
    this.#core = core;
    this.#parts = parts;
    this.#lookMs = Math.min(2, parts.settings.quietMinutes / 2, parts.settings.toolMinutes / 2) * (minute / 2);
    onWorkChange(runtime, ({ id }, working) => {
      this.#unanswered.delete(id);
      if (working) this.#lookLater();
      else this.#tell(id, "agentStopped");
    });
    runtime.onStep(sessionChart, ({ before, actor }) => {
      if (waitsOnBackground(actor)) this.#lookLater();
      else if (before && waitsOnBackground(before)) this.#tell(actor.id, "agentStopped");
    });
    runtime.onEffect(stallChart, "agent.interrupt", (_, { context }) => interrupt(runtime, context.agent));
    runtime.onEffect(stallChart, "tower.tell", (_, { context: { agent, name, workspace, cause, backoffMs } }) => {
      const text = `Stall: ${name} (${agent}) ${cause}. Nothing was stopped. If it lasts another ${spanWords(backoffMs)}, the boss is asked.`;
      if (workspace) parts.tellTower(workspace, text);
    });
  }

  start(): void {
    this.#lookLater();
  }

  progressed(agent: string): void {
    this.#tell(agent, "progress");
  }

  async heard(agent: string, pulse: Pulse): Promise<void> {
    this.#unanswered.delete(agent);
    await this.#judge(agent, pulse);
  }

  #lookLater(): void {
    if (this.#isLooking) return;
    const { runtime, presence } = this.#core;
    this.#isLooking = true;
    runtime.clock.after(this.#lookMs, () => {
      const working = runtime.actors.all().filter((agent) => this.#isWatched(agent));
      const { claudes = [], pis = [] } = Object.groupBy(working, (agent) => (isClaude(agent) ? "claudes" : "pis"));
      const failed = (err: unknown): void => runtime.log.warn({ err }, "stall not judged");
      for (const { id } of claudes)
        this.#parts
          .pulseOfClaude(id)
          .then((pulse) => this.#judge(id, pulse))
          .catch(failed);
      this.#unanswered = new Map(pis.map(({ id }) => [id, (this.#unanswered.get(id) ?? -1) + 1]));
      for (const [id, probes] of this.#unanswered) {
        presence.push(id, "probe", null);
        const quietMs = probes * this.#lookMs;
        if (quietMs < this.#parts.settings.quietMinutes * minute) continue;
        this.#judge(id, { quietMs, tool: null }).catch(failed);
      }
      this.#isLooking = false;
      if (working.length > 0) this.#lookLater();
    });
  }

  async #judge(id: string, pulse: Pulse): Promise<void> {
    const { runtime } = this.#core;
    const { settings, holds, slots, procs } = this.#parts;
    const own = slots.of(id);
    const hold = holds.of(id);
    // A budget holds the next request, and not the tool that runs now. Background work may be a subagent at its request.
    const isHeld = hold && (hold.tools || !pulse.tool || this.#waitsOnBackground(id));
    const isWaiting = isHeld || own.some(({ active }) => active.has("waiting"));
    // The wait for its slot was no work.
    const counted = (ms: number): number => Math.min(ms, ...own.map(({ since }) => runtime.clock.now() - since));
    const [quietMs, toolMs] = [counted(pulse.quietMs), counted(pulse.tool?.ms ?? 0)];
    const [isQuiet, isHung] = [quietMs >= settings.quietMinutes * minute, toolMs >= settings.toolMinutes * minute];
    if (isWaiting || (!isQuiet && !isHung)) return runtime.transaction.insist(() => this.progressed(id));
    const known = this.#of(id)?.context.kind;
    // It is still stalled, but no longer as it was reported.
    const isOutdated = known === "silent" ? pulse.tool !== null : known === "cpu" && !isQuiet;
    if (isOutdated) runtime.transaction.insist(() => this.progressed(id));
    else if (known) return;
    const measured = isQuiet ? (await procs.measure()).filter(({ owner }) => owner === id) : [];
    const cpu = measured.reduce((total, owned) => total + owned.cpu, 0);
    // On a crowded computer a loop gets only a small share, but always wants more.
    const isBurning = cpu >= burning || measured.some(({ isBusy, isAgent }) => isBusy && !isAgent);
    const tool = pulse.tool && oneLine(pulse.tool.name, 60);
    if (isBurning)
      this.#raise(id, "cpu", `uses ${cpu}% of a core, and has shown no progress for ${spanWords(quietMs)}`);
    else if (isHung && this.#waitsOnBackground(id))
      this.#raise(id, "tool", `has waited ${spanWords(toolMs)} for its background work`);
    else if (isHung) this.#raise(id, "tool", `has been in one ${tool} call for ${spanWords(toolMs)}`);
    else if (!tool) this.#raise(id, "silent", `is working, but has been silent for ${spanWords(quietMs)}`);
  }

  #raise(id: string, kind: StallContext["kind"], cause: string): void {
    const { runtime } = this.#core;
    runtime.transaction.insist(() => {
      const agent = runtime.actors.get(id);
      if (!agent || !this.#isWatched(agent) || this.#of(id)) return;
      const { name, workspace, actsFor } = agent.about;
      const backoffMs = this.#parts.settings.backoffMinutes * minute;
      const stall = runtime.create(stallChart, newId("stall"), { agent: id, name, workspace, kind, cause, backoffMs });
      // A tower that is stalled itself reads nothing.
      const hasTower = !actsFor && workspace !== null && this.#parts.hasTower(workspace);
      runtime.tell(stallChart, stall.id, { type: "report", facts: { hasTower } });
    });
  }

  #isWatched(agent: Actor): boolean {
    return isWorking(agent) || this.#waitsOnBackground(agent.id);
  }

  #waitsOnBackground(id: string): boolean {
    const session = this.#core.runtime.actors.of(sessionChart, id);
    return session !== undefined && waitsOnBackground(session);
  }

  #of(agent: string): Actor<StallContext> | undefined {
    return this.#core.runtime.actors.living(stallChart, groupOf.parent(agent))[0];
  }

  #tell(agent: string, type: "progress" | "agentStopped"): void {
    const stall = this.#of(agent);
    if (stall) this.#core.runtime.tell(stallChart, stall.id, { type });
  }
}
