import type { Subject } from "../../actors/core.ts";
import type { ActorView } from "../../machines/actor-view.ts";
import { remoteChart } from "../../machines/operate/remote.ts";
import { type OperatedBox, remoteId } from "../../machines/operate/views.ts";
import type { Team } from "../link/team.ts";
import type { NetChange } from "../protocol/commands/actor.ts";
import type { Net } from "../server/net.ts";
import { Remote } from "./remote.ts";
import type { Carrier, ToBox, ToController } from "./signals.ts";

const isOffline = "it is offline, or the relay is.";
export const isParted = "this computer and the box are not in one team any more.";

interface Watcher {
  send(change: NetChange): void;
  holds: (() => void)[];
}

const livingOf = ({ actors }: Remote): ActorView[] => [...actors.values()].filter(({ ended }) => !ended);

/** The controller's end: every member that has said that it is a box. */
export class Remotes implements Subject {
  readonly #net: Net;
  readonly #carry: Carrier<ToBox>;
  /** A team that is joined again is another `Team`, so a box that has parted is forgotten. */
  readonly #remotes = new Map<string, Remote>();
  readonly #watchers = new Set<Watcher>();

  constructor(net: Net, carry: Carrier<ToBox>) {
    const { runtime } = net.core;
    this.#net = net;
    this.#carry = carry;
    runtime.onEffect(remoteChart, "session.call", (_, { id }) =>
      runtime.transaction.afterCommit(() => this.#remotes.get(id)?.call()),
    );
    runtime.onEffect(remoteChart, "session.drop", (_, { id }) => this.#remotes.get(id)?.drop());
    net.link.sightings.onDeparture((team, device) => {
      const isMember = team.isIn && team.roster.members.has(device);
      this.#remotes
        .get(remoteId({ team: team.id, device }))
        ?.tell({ type: "gone", reason: isMember ? isOffline : isParted });
    });
    net.link.teams.onChange((parted) => {
      for (const id of parted.map(remoteId))
        runtime.transaction.afterCommit(() => {
          this.#remotes.get(id)?.retire();
          this.#remotes.delete(id);
        });
    });
  }

  start(): void {
    const { runtime } = this.#net.core;
    for (const { id } of runtime.actors.living(remoteChart))
      runtime.transaction.insist(() => runtime.tell(remoteChart, id, { type: "gone", reason: isOffline }));
  }

  hear(team: Team, device: string, signal: ToController): void {
    const known = this.#remotes.get(remoteId({ team: team.id, device }));
    (known ?? (signal.type === "standing" ? this.#add(team, device) : undefined))?.hear(signal);
  }

  /** With a box that is in several of this computer's teams, the one that shows this actor goes first. */
  find(device: string, who = ""): Remote | undefined {
    const own = [...this.#remotes.values()].filter(({ box }) => box.device === device);
    return own.find(({ actors }) => actors.has(`${who}@${device}`)) ?? own.find(({ actor }) => !actor?.ended) ?? own[0];
  }

  list(): Promise<OperatedBox[]> {
    const describe = async (remote: Remote): Promise<OperatedBox> => {
      const letGo = remote.hold();
      const refusal = await remote.refusal().finally(letGo);
      const actors = livingOf(remote).filter(({ position }) => position);
      return { team: remote.actor?.context.team ?? "", ...remote.box, refusal: refusal?.message ?? null, actors };
    };
    return Promise.all([...this.#remotes.values()].map(describe));
  }

  /** Holds every box until the signal aborts. Returns the actors that are known by now, and sends what follows. */
  watch(send: (change: NetChange) => void, signal: AbortSignal): ActorView[] {
    if (signal.aborted) return [];
    const remotes = [...this.#remotes.values()];
    const watcher = { send, holds: remotes.map((remote) => remote.hold()) };
    this.#watchers.add(watcher);
    signal.addEventListener("abort", () => {
      this.#watchers.delete(watcher);
      for (const letGo of watcher.holds) letGo();
    });
    return remotes.flatMap(livingOf);
  }

  #add(team: Team, device: string): Remote {
    const remote = new Remote(team, device, {
      runtime: this.#net.core.runtime,
      self: this.#net.link.device.identity.id,
      carry: this.#carry,
      changed: (change) => {
        for (const { send } of this.#watchers) send(change);
      },
    });
    this.#remotes.set(remote.id, remote);
    for (const { holds } of this.#watchers) holds.push(remote.hold());
    return remote;
  }
}
