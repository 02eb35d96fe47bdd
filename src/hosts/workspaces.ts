import { basename } from "node:path";
import type { Collection } from "../../actors/runtime/ports.ts";
import { plainName } from "../../machines/hosts/plain-name.ts";
import { folderOf, hostKindOf, kindOfHost, workspaceId } from "../../machines/hosts/workspace.ts";
import type { Layout, Pane } from "./host.ts";

/** A workspace, and the tmux session or Herdr workspace that it was last seen as. */
export interface Site {
  id: string;
  host: string;
  boot: string;
  space: string;
  label: string;
}

const sitesKept = 2000;

const isThere = ({ boot, space }: Site, layout: Layout): boolean =>
  boot === layout.boot && layout.panes.some((pane) => pane.space === space);

/** A tower's memory hangs on its workspace's id, so the id outlives renames and restarts of the host. */
export class Workspaces {
  readonly #sites: Collection<Site>;

  constructor(sites: Collection<Site>) {
    this.#sites = sites;
  }

  get(workspace: string): Site | undefined {
    return this.#sites.get(workspace);
  }

  all(): Site[] {
    return this.#sites.list();
  }

  /** The workspace of an agent in this pane and project. A tmux session is one for each of its projects. */
  resolve(host: string, layout: Layout, pane: Pane, project: string): string {
    const sites = this.#sites.list(host).filter(({ id }) => kindOfHost(host) === "herdr" || folderOf(id) === project);
    // Hosts reuse ids and users reuse names, so a space that has gone is known again by two signs of three.
    const signs = ({ id, space, label }: Site): number =>
      Number(space === pane.space) + Number(label === pane.spaceLabel) + Number(folderOf(id) === project);
    const site =
      sites.find(({ boot, space }) => boot === layout.boot && space === pane.space) ??
      sites.filter((other) => !isThere(other, layout) && signs(other) >= 2).sort((a, b) => signs(b) - signs(a))[0];
    const id = site?.id ?? this.#freeId(host, project, pane.spaceLabel);
    const isCurrent = site?.boot === layout.boot && site.space === pane.space && site.label === pane.spaceLabel;
    if (!isCurrent) this.bind(id, host, layout, pane);
    return id;
  }

  bind(id: string, host: string, { boot }: Layout, { space, spaceLabel }: Pane): void {
    this.#put({ id, host, boot, space, label: spaceLabel });
  }

  /** A workspace whose space is made with its first pane, unless the host has one of that name. */
  plan(host: string, folder: string, wanted: string | undefined): string {
    const name = plainName(wanted ?? basename(folder), "work");
    // tmux would make this change itself, and the session would not be found by its name.
    const label = kindOfHost(host) === "tmux" ? name.replaceAll(/[.:]/g, "_") : name;
    const known = this.#sites.list(host).find((site) => site.label === label && folderOf(site.id) === folder);
    const id = known?.id ?? this.#freeId(host, folder, label);
    if (!known) this.#put({ id, host, boot: "", space: "", label });
    return id;
  }

  /** Its space in the host as that is now, if it has one. */
  spaceOf(site: Site, layout: Layout): string | undefined {
    if (isThere(site, layout)) return site.space;
    const others = hostKindOf(site.id) === "herdr" ? this.#sites.list(site.host) : [];
    const taken = new Set(others.filter((other) => isThere(other, layout)).map(({ space }) => space));
    const named = layout.panes.filter(({ space, spaceLabel }) => spaceLabel === site.label && !taken.has(space));
    return (named.find(({ space }) => space === site.space) ?? named[0])?.space;
  }

  #put(site: Site): void {
    this.#sites.put(site.id, site, site.host);
    this.#sites.trim(sitesKept);
  }

  #freeId(host: string, folder: string, label: string): string {
    const wanted = workspaceId(folder, kindOfHost(host), plainName(label, "work"));
    for (let count = 1; ; count++) {
      const id = count === 1 ? wanted : `${wanted}-${count}`;
      if (!this.#sites.get(id)) return id;
    }
  }
}
