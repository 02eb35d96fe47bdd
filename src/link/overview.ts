import type { Teammates } from "../../actors/link/teammates.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import type { BoxView } from "../../machines/box/views.ts";
import { alarmText } from "../../machines/link/alarms.ts";
import { shutOutText, teamChart } from "../../machines/link/team.ts";
import type { LinkView, MemberView, TeamView } from "../../machines/link/views.ts";
import type { Device } from "./device.ts";
import type { Invites } from "./invites.ts";
import type { SharedBoards } from "./shared-boards.ts";
import type { Sightings } from "./sightings.ts";
import type { Team } from "./team.ts";
import type { Teams } from "./teams.ts";

interface Sources {
  device: Device;
  teams: Teams;
  invites: Invites;
  sightings: Sightings;
  boards: SharedBoards;
  teammates: Teammates;
  boxOf(team: Team, device: string): BoxView | null;
}

const stateNames: readonly [string, TeamView["state"]][] = [
  ["entering", "joining"],
  ["leaving", "leaving"],
  ["in.connection.online", "online"],
];

/** The link as the boss sees it. */
export class Overview {
  readonly #runtime: Runtime;
  readonly #sources: Sources;
  readonly #watchers = new Set<() => void>();

  constructor(runtime: Runtime, sources: Sources) {
    this.#runtime = runtime;
    this.#sources = sources;
    sources.sightings.onChange(() => this.changed());
    runtime.transaction.onCommit(({ actors }) => {
      if (this.#watchers.size > 0 && actors.some(({ chart }) => /^(link-|dispatch$)/.test(chart.name))) this.changed();
    });
  }

  /** Shows it now, and again whenever it differs. Returns a function that stops. */
  watch(show: (view: LinkView) => void): () => void {
    return this.follow(() => this.whole(), show);
  }

  /** The same for another view of the link. */
  follow<View>(viewNow: () => View, show: (view: View) => void): () => void {
    let shown = "";
    return this.onChange(() => {
      const view = viewNow();
      if (JSON.stringify(view) === shown) return;
      shown = JSON.stringify(view);
      show(view);
    });
  }

  /** Told once the open batch is committed, and after whatever may have changed the link. */
  onChange(look: () => void): () => void {
    this.#watchers.add(look);
    this.changed();
    return () => this.#watchers.delete(look);
  }

  changed(): void {
    if (this.#watchers.size === 0) return;
    this.#runtime.transaction.afterCommit(() =>
      // Once the rest of that commit's work is done, such as closing a team that was left.
      queueMicrotask(() => {
        for (const look of this.#watchers) look();
      }),
    );
  }

  whole(): LinkView {
    const { device, teams } = this.#sources;
    const shutOut = this.#runtime.actors.living(teamChart).filter(({ active }) => active.has("outside.shutOut"));
    return {
      device: device.identity.id,
      name: device.name,
      teams: teams.list().map((team) => this.team(team)),
      notices: shutOut.map(({ id, context }) => ({ actor: id, text: shutOutText(context) })),
    };
  }

  team(team: Team): TeamView {
    const { teams, invites } = this.#sources;
    const { active, context } = team.actor;
    const members = team.isIn ? this.#members(team) : [];
    const state = stateNames.find(([path]) => active.has(path))?.[1] ?? "offline";
    return {
      id: team.id,
      actor: team.actorId,
      name: context.name,
      folder: team.folder,
      relay: context.relay,
      relayInUse: team.online ? team.line.origin : null,
      state: state === "joining" && context.founder ? "founding" : state,
      role: members.find(({ self }) => self)?.role ?? null,
      epoch: context.epoch,
      words: teams.wordsOf(team),
      members,
      joins: invites.requests(team),
      invites: invites.expiries(team),
      alarms: context.alarms.map(alarmText),
    };
  }

  #members(team: Team): MemberView[] {
    const { sightings, boards, teammates, boxOf } = this.#sources;
    return [...team.roster.members].map(([device, { role }]) => {
      const self = device === this.#sources.device.identity.id;
      return {
        device,
        name: team.nameOf(device),
        role,
        self,
        online: self ? team.online : sightings.isOnline(team, device),
        trust: self ? null : teammates.trustOf(device),
        bases: boards.basesOf(team, device),
        box: boxOf(team, device),
      };
    });
  }
}
