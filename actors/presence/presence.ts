import type { PresenceEvent, Profile, Pushes, Report } from "../../machines/agent.ts";
import type { ProcessId } from "../../machines/chart.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Actor } from "../runtime/actor.ts";
import type { ChartOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { AgentLink, Processes } from "./ports.ts";

/** How the actors of one chart deal with their pi. */
export interface AgentKind<Context> {
  profile(actor: Actor<Context>): Profile;
  report(actor: Actor<Context>, report: Report): void;
  /** A pi that the net launched has connected. A refusal makes it exit. */
  arrived?(actor: Actor<Context>, launched: { run: number; process: ProcessId }): void;
}

/** A closing socket comes a moment before its process's end, so the first looks are quick. */
const firstLookMs = 1;
const slowestLookMs = 5000;
/** After a start, agents get this long to reconnect before they count as away. */
const reconnectGraceMs = 1500;

const isSame = (a: Profile, b: Profile): boolean =>
  (Object.keys(a) as (keyof Profile)[]).every((key) => a[key] === b[key]);

/** Liveness is the connection. Only a process without one is looked at, ever more slowly. */
export class Presence {
  readonly #runtime: Runtime;
  readonly #processes: Processes;
  readonly #kinds = new Map<string, AgentKind<unknown>>();
  readonly #links = new Map<string, { link: AgentLink; profile: Profile }>();
  readonly #looks = new Map<string, () => void>();
  /** Actors that were told `connected`, and whose link follows the commit. */
  readonly #arriving = new Set<string>();
  readonly #linkListeners: ((id: string, connected: boolean) => void)[] = [];

  constructor(runtime: Runtime, processes: Processes) {
    this.#runtime = runtime;
    this.#processes = processes;
    runtime.onAnyStep(({ actor: { id }, event }) => {
      if (event.type !== "connected") return;
      this.#arriving.add(id);
      runtime.clock.endOfTick(() => this.#arriving.delete(id));
    });
    runtime.transaction.onCommit(({ actors }) => {
      for (const actor of actors) {
        if (this.#links.has(actor.id)) this.#pushProfile(actor);
        else if (actor.about.process && !this.#looks.has(actor.id)) this.#lookLater(actor.id, 500);
      }
    });
  }

  register<Context>(chart: ChartOf<Context>, kind: AgentKind<Context>): void {
    this.#kinds.set(chart.name, kind);
  }

  kindOf(actor: Actor): AgentKind<unknown> {
    const kind = this.#kinds.get(actor.chart.name);
    if (!kind) throw new Refusal("no-agent", `${actor.about.name} is no agent.`);
    return kind;
  }

  start(): void {
    const unheard = this.#runtime.actors.all().filter((actor) => actor.about.process);
    this.#runtime.clock.after(reconnectGraceMs, () => {
      for (const { id } of unheard) this.#lost(id, slowestLookMs);
    });
  }

  /** Call once the step that admitted the agent is committed. */
  attach(actor: Actor, link: AgentLink): Profile {
    const replaced = this.#links.get(actor.id);
    const profile = this.kindOf(actor).profile(actor);
    this.#links.set(actor.id, { link, profile });
    replaced?.link.close();
    this.#stopLooking(actor.id);
    for (const listener of this.#linkListeners) listener(actor.id, true);
    return profile;
  }

  detach(id: string, link: AgentLink): void {
    if (this.#links.get(id)?.link !== link) return;
    this.#links.delete(id);
    for (const listener of this.#linkListeners) listener(id, false);
    this.#lost(id, firstLookMs);
  }

  onLink(listener: (id: string, connected: boolean) => void): void {
    this.#linkListeners.push(listener);
  }

  isConnected(id: string): boolean {
    return this.#links.has(id);
  }

  /** At once, to an agent that is connected. From a step, wrap it in `afterCommit`. */
  push<Topic extends keyof Pushes>(id: string, topic: Topic, data: Pushes[Topic]): void {
    this.#links.get(id)?.link.push(topic, data);
  }

  /** Looks at an actor's process now, and tells the actor if it is dead. */
  check(id: string): "alive" | "dead" {
    const process = this.#runtime.actors.get(id)?.about.process;
    if (process && this.#processes.isAlive(process)) return "alive";
    if (process) this.#tell(id, { type: "died", pid: process.pid });
    // The step in which it gave up its process may yet be rolled back.
    else this.#runtime.transaction.committed().catch(() => this.#lost(id, firstLookMs));
    return "dead";
  }

  #lost(id: string, lookInMs: number): void {
    if (this.#links.has(id)) return;
    // Told now, it would stay `away` with its new link open.
    if (this.#arriving.has(id)) return void this.#runtime.clock.endOfTick(() => this.#lost(id, lookInMs));
    this.#stopLooking(id);
    if (this.check(id) === "dead") return;
    this.#tell(id, { type: "disconnected" });
    this.#lookLater(id, lookInMs);
  }

  #tell(id: string, event: PresenceEvent): void {
    this.#runtime.transaction.insist(() => {
      // After a failed commit this runs again, and the agent may be back by then.
      if (event.type === "died" || !this.#links.has(id)) this.#runtime.tellAny(id, event);
    });
  }

  #lookLater(id: string, ms: number): void {
    const look = (): void => {
      if (this.check(id) === "alive") this.#lookLater(id, Math.min(ms * 2, slowestLookMs));
      else this.#looks.delete(id);
    };
    this.#looks.set(id, this.#runtime.clock.after(ms, look));
  }

  #stopLooking(id: string): void {
    this.#looks.get(id)?.();
    this.#looks.delete(id);
  }

  #pushProfile(actor: Actor): void {
    const connected = this.#links.get(actor.id);
    const profile = this.kindOf(actor).profile(actor);
    if (!connected || isSame(connected.profile, profile)) return;
    connected.profile = profile;
    connected.link.push("profile", profile);
  }
}
