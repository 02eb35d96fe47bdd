import type { Core, Subject } from "../../actors/core.ts";
import { paneOf } from "../../actors/hosts/pane-of.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { takesEvents } from "../../actors/runtime/restart-policy.ts";
import type { Session, Sessions } from "../../actors/session/sessions.ts";
import type { PaneRef } from "../../machines/hosts/pane.ts";
import { dutyOf, sessionChart } from "../../machines/session/chart.ts";
import type { Seat } from "../../machines/session/types.ts";
import type { Layout, Pane } from "./host.ts";
import { type Hosts, tabOf } from "./hosts.ts";
import { type Placement, refOf } from "./placement.ts";
import type { Workspaces } from "./workspaces.ts";

export interface FollowerParts {
  hosts: Hosts;
  workspaces: Workspaces;
  placement: Placement;
  sessions: Sessions;
}

type Move = { session: Session; seat: Seat };

/** Subscriptions can drop an event, so a host with agents is also looked at this often. */
const slowLookMs = 60_000;
const silentLookMs = 3000;
/** A process outlives its pane by a moment. */
const deathLooksMs = [0, 100, 1000];

/** Keeps each agent's place true as its pane moves or goes, and listens only to hosts that have agents. */
export class Follower implements Subject {
  readonly #core: Core;
  readonly #parts: FollowerParts;
  /** The host of each agent that sits in a pane. */
  readonly #seated = new Map<string, string>();
  readonly #nextLooks = new Map<string, () => void>();

  constructor(core: Core, parts: FollowerParts) {
    this.#core = core;
    this.#parts = parts;
    parts.hosts.onLayout((host, layout) => this.#saw(host, layout));
    core.runtime.transaction.onCommit(({ actors }) => this.#note(actors));
  }

  start(): void {
    this.#note(this.#core.runtime.actors.all());
  }

  seatedAt(host: string): { actor: Actor; ref: PaneRef }[] {
    return [...this.#seated].flatMap(([id, at]) => {
      const actor = at === host ? this.#core.runtime.actors.get(id) : undefined;
      const ref = actor && paneOf(actor);
      return ref?.host === host && actor ? { actor, ref } : [];
    });
  }

  #note(actors: readonly Actor[]): void {
    for (const actor of actors) {
      const [before, host] = [this.#seated.get(actor.id), paneOf(actor)?.host];
      if (before === host) continue;
      if (host) this.#seated.set(actor.id, host);
      else this.#seated.delete(actor.id);
      for (const changed of [before, host]) if (changed) void this.#parts.hosts.look(changed);
    }
  }

  #saw(host: string, layout: Layout | null): void {
    const { hosts } = this.#parts;
    const look = (): void => void hosts.look(host);
    const seated = this.seatedAt(host);
    this.#nextLooks.get(host)?.();
    if (seated.length > 0)
      this.#nextLooks.set(host, this.#core.runtime.clock.after(layout ? slowLookMs : silentLookMs, look));
    if (!layout && seated.length > 0) return;
    const byTerminal = new Map<string | null, Pane>(layout?.panes.map((pane) => [pane.terminal, pane]));
    const spaces = new Set<string>();
    const moves: Move[] = [];
    for (const { actor, ref } of seated) {
      const pane = byTerminal.get(ref.terminal);
      if (pane) spaces.add(pane.space);
      if (!takesEvents(actor.supervision)) continue;
      if (layout && pane) moves.push(...this.#seat(actor.id, host, layout, pane));
      else if (layout) void this.#search(actor, ref, layout);
    }
    this.#move(moves);
    hosts.at(host).subscribe(spaces, look);
  }

  /** Its host was silent at its hello, or has named its terminals anew, or its pane has gone. */
  async #search({ id, about: { process } }: Actor, ref: PaneRef, layout: Layout): Promise<void> {
    const { presence, runtime } = this.#core;
    const sighting = process && (await this.#parts.placement.sight(ref, process.pid, layout).catch(() => null));
    if (sighting?.ownsPane) {
      this.#move(this.#seat(id, ref.host, layout, sighting.pane));
      return void this.#parts.hosts.look(ref.host);
    }
    for (const ms of deathLooksMs) runtime.clock.after(ms, () => presence.isConnected(id) || presence.check(id));
  }

  /** Mains leave their tabs before any arrives, so two that swap places both stay mains. */
  #move(moves: readonly Move[]): void {
    if (moves.length === 0) return;
    const { sessions } = this.#parts;
    const mains = moves.filter(({ session, seat }) => dutyOf(session) && seat.tab !== session.context.tab);
    this.#core.runtime.transaction.insist(() => {
      if (mains.length > 1) for (const { session, seat } of mains) sessions.move(session, { ...seat, tab: session.id });
      for (const { session, seat } of moves) sessions.move(session, seat);
    });
  }

  /** Tells a subagent of its pane. For a session, returns the move that it needs, if any. */
  #seat(id: string, host: string, layout: Layout, pane: Pane): Move[] {
    const { runtime } = this.#core;
    const actor = runtime.actors.get(id);
    const held = actor && paneOf(actor);
    if (!held) return [];
    const ref = refOf(host, pane);
    const isSamePane = held.id === ref.id && held.terminal === ref.terminal;
    const session = runtime.actors.of(sessionChart, id);
    if (!session) {
      if (!isSamePane) runtime.transaction.insist(() => runtime.tellAny(id, { type: "seated", pane: ref }));
      return [];
    }
    const { context } = session;
    const seat = {
      workspace: this.#parts.workspaces.resolve(host, layout, pane, context.project),
      tab: tabOf(host, pane.tab),
      pane: ref,
    };
    const isSamePlace =
      held.tabLabel === ref.tabLabel && seat.tab === context.tab && seat.workspace === context.workspace;
    return isSamePane && isSamePlace ? [] : [{ session, seat }];
  }
}
