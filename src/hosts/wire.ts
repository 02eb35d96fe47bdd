import { existsSync } from "node:fs";
import type { Subject } from "../../actors/core.ts";
import { Absentees } from "../../actors/hosts/absentees.ts";
import { Closings } from "../../actors/hosts/closings.ts";
import { Guests } from "../../actors/hosts/guests.ts";
import { type Opening, Openings, type Request } from "../../actors/hosts/openings.ts";
import { rehomeOrphanedResults } from "../../actors/hosts/orphans.ts";
import { cancelled } from "../../machines/hosts/opening.ts";
import { PiFolders } from "../launch/folders.ts";
import { hostsHandlers } from "../server/commands/hosts.ts";
import { openingHandlers } from "../server/commands/opening.ts";
import { stashHandlers } from "../server/commands/stash.ts";
import type { Net } from "../server/net.ts";
import { showBadges } from "./badges.ts";
import { Follower } from "./follower.ts";
import { Hosts, tabOf } from "./hosts.ts";
import { PaneLauncher } from "./pane-launcher.ts";
import { Panes } from "./panes.ts";
import { Placement } from "./placement.ts";
import { Workspaces } from "./workspaces.ts";

interface Services {
  servers: Hosts;
  workspaces: Workspaces;
  placement: Placement;
  follower: Follower;
  panes: Panes;
  paneLauncher: PaneLauncher;
  openings: Openings;
  closings: Closings;
  absentees: Absentees;
  guests: Guests;
}

export type HostsParts = { [Name in keyof Services]: Services[Name] & Subject };

export function wireHosts(net: Net): HostsParts {
  const { core, config, sessions, piCommand, paths } = net;
  const { runtime, mail } = core;
  const servers = new Hosts();
  const workspaces = new Workspaces(runtime.collection("workspace"));
  const placement = new Placement(servers, workspaces, runtime.actors);
  const follower = new Follower(core, { hosts: servers, workspaces, placement, sessions });
  const panes = new Panes(core, servers);
  const folders = new PiFolders(paths.agent, runtime.collection("trusted-folder"));
  const paneLauncher = new PaneLauncher(core, {
    ...{ hosts: servers, workspaces, panes, folders, piCommand },
    agentFolder: paths.agent,
    subagentPanes: config.subagentPanes,
  });

  function handOver(session: string, request: Request): void {
    if ("run" in request) net.tower.exchange.handOver(request.run, session, request.text, request);
    else mail.post({ ...request, to: session, kind: "task", wakes: true });
  }

  function reportFailure({ id, context: { opener, label, failure } }: Opening): void {
    const text = `${label} was not opened: ${failure}`;
    if (opener) mail.notify(opener, text, { wakes: true });
    else if (failure !== cancelled)
      net.queue.items.topic("opening", () => {}).raise({ key: id, actor: null, kind: "failed", text });
  }

  const openings = new Openings(core, {
    sessions,
    panes: paneLauncher,
    folders,
    handOver,
    reportFailure,
    settings: config,
  });
  const closings = new Closings(core, openings, paneLauncher);
  const absentees = new Absentees(core, openings, existsSync);
  servers.onLayout((host, layout) => {
    if (layout) absentees.sawTabs(host, new Set(layout.panes.map(({ tab }) => tabOf(host, tab))));
  });
  net.subagents.usePanes(paneLauncher);
  rehomeOrphanedResults(core, {
    waitMs: config.orphanWaitMinutes * 60_000,
    towerOf: (workspace) => net.tower.towers.open(workspace).id,
  });
  if (config.sidebar) showBadges(runtime, servers, follower);
  net.dispatcher.handle({ ...hostsHandlers(net), ...openingHandlers(net), ...stashHandlers(net) });
  const guests = new Guests(core);
  return { servers, workspaces, placement, follower, panes, paneLauncher, openings, closings, absentees, guests };
}
