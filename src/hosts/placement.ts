import type { Environment } from "../../actors/presence/ports.ts";
import { groupOf, type Registry } from "../../actors/runtime/registry.ts";
import type { PaneRef } from "../../machines/hosts/pane.ts";
import { folderOf } from "../../machines/hosts/workspace.ts";
import { projectOf } from "../git/locate-repository.ts";
import { ancestorsOf } from "../procs/processes.ts";
import { inTime } from "../protocol/in-time.ts";
import type { Layout, Pane } from "./host.ts";
import { type Claim, claimsOf, type Hosts, tabOf } from "./hosts.ts";
import { sharesTerminal, terminalUse } from "./terminal-use.ts";
import type { Workspaces } from "./workspaces.ts";

export interface Place {
  workspace: string;
  project: string;
  /** Null for a session that is alone in its tab. */
  tab: string | null;
  pane: PaneRef | null;
}

export interface Seeker {
  cwd: string;
  env: Environment;
  pid: number;
}

interface Sighting {
  host: string;
  layout: Layout;
  pane: Pane;
  /** How many generations lie between the pane's first process and this one. */
  distance: number;
  /** Otherwise keys typed there reach another program, and closing the pane would end that. */
  ownsPane: boolean;
}

/** A hello waits no longer for a host. The place is corrected when the host answers. */
const patienceMs = 1500;

export const refOf = (host: string, { id, terminal, tabLabel }: Pane): PaneRef => ({ host, id, terminal, tabLabel });

/** Finds out where a process runs. It is in a pane only if it descends from that pane's first process. */
export class Placement {
  readonly #hosts: Hosts;
  readonly #workspaces: Workspaces;
  readonly #actors: Registry;

  constructor(hosts: Hosts, workspaces: Workspaces, actors: Registry) {
    this.#hosts = hosts;
    this.#workspaces = workspaces;
    this.#actors = actors;
  }

  /** `isGuess`: a host that may hold the process was too slow to say so. */
  async locate(seeker: Seeker): Promise<{ place: Place; isGuess: boolean }> {
    const [project, { found, isGuess }] = await Promise.all([projectOf(seeker.cwd), this.#seek(seeker)]);
    return { place: await this.#placeOf(seeker, project, found), isGuess };
  }

  /** From a plain terminal, the boss means a project's agents even if they all sit in one workspace of a host. */
  workspaceMeant({ workspace, project }: Place): string {
    const isPeopled = (id: string): boolean => this.#actors.groupSize(groupOf.workspace(id)) > 0;
    if (workspace !== project || isPeopled(workspace)) return workspace;
    const [only, other] = this.#workspaces.all().filter(({ id }) => folderOf(id) === project && isPeopled(id));
    return only && !other ? only.id : workspace;
  }

  /** The host that a process runs in, whether or not that answers. */
  async hostOf(seeker: Seeker): Promise<string | null> {
    return (await this.#seek(seeker)).found?.host ?? null;
  }

  /** Null if the process is not in that pane. Throws if the host does not answer. */
  async sight({ host, id }: Claim, pid: number, layout: Layout): Promise<Sighting | null> {
    const found = await this.#hosts.at(host).find(id, layout);
    const pane = layout.panes.find(({ terminal }) => terminal === found?.terminal);
    const distance = [pid, ...ancestorsOf(pid).map((ancestor) => ancestor.pid)].indexOf(found?.pid ?? 0);
    if (!found || !pane || distance < 0) return null;
    return { host, layout, pane, distance, ownsPane: await sharesTerminal(pid, found.pid) };
  }

  async #placeOf({ env, pid }: Seeker, project: string, found: Sighting | Claim | undefined): Promise<Place> {
    const tab = env.STRAW_BOSS_TAB ? `${project}#${env.STRAW_BOSS_TAB}` : null;
    const plain = { workspace: project, project, tab, pane: null };
    if (!found) return plain;
    if (!("pane" in found))
      return (await terminalUse(pid)) === "none"
        ? plain
        : { ...plain, pane: { ...found, terminal: null, tabLabel: null } };
    const { host, layout, pane, ownsPane } = found;
    const workspace = this.#workspaces.resolve(host, layout, pane, project);
    return { workspace, project, tab: tabOf(host, pane.tab), pane: ownsPane ? refOf(host, pane) : null };
  }

  /** The nearest pane, since one host can run inside another. Else a claim whose host is silent. */
  async #seek({ env, pid }: Seeker): Promise<{ found: Sighting | Claim | undefined; isGuess: boolean }> {
    const claims = claimsOf(env);
    const ask = async (claim: Claim): Promise<Sighting | null | undefined> => {
      const layout = await this.#hosts.look(claim.host);
      return layout ? this.sight(claim, pid, layout).catch(() => undefined) : undefined;
    };
    for (const { host } of claims) this.#hosts.remember(host, env);
    const timed = await Promise.all(
      claims.map((claim) =>
        inTime(
          patienceMs,
          ask(claim).then((answer) => ({ answer })),
        ),
      ),
    );
    const answers = timed.map((one) => one?.answer);
    const [nearest] = answers.flatMap((answer) => answer ?? []).sort((a, b) => a.distance - b.distance);
    const found = nearest ?? claims.find((_, index) => answers[index] === undefined);
    return { found, isGuess: !nearest && timed.includes(undefined) };
  }
}
