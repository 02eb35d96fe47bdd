import { join } from "node:path";
import type { Subject } from "../../actors/core.ts";
import type { Desk } from "../../actors/tower/ports.ts";
import { hostKindOf } from "../../machines/hosts/workspace.ts";
import { towerChart } from "../../machines/tower/chart.ts";
import { proposalChart } from "../../machines/tower/proposal.ts";
import { manifest } from "../protocol/manifest.ts";
import { nodeProgram } from "../protocol/node-program.ts";
import { memoryHandlers } from "../server/commands/memory.ts";
import { runHandlers } from "../server/commands/run.ts";
import { talkHandlers } from "../server/commands/talk.ts";
import { towerHandlers } from "../server/commands/tower.ts";
import type { Net } from "../server/net.ts";
import { type TowerServices, towerServices } from "./services.ts";

export type TowerParts = TowerServices & { neighbours: Subject };

export function wireTower(net: Net): TowerParts {
  const { core, config, paths, piCommand, dispatcher } = net;
  const services = towerServices(core, config, {
    state: paths.state,
    program: () => [manifest.version, ...piCommand.program()],
  });
  const { towers } = services;
  const openPane = ({ id, context }: Desk): Promise<unknown> => {
    const argv = [nodeProgram(), join(net.dist, "sb.cjs"), "tower", "--workspace", id];
    return net.hosts.paneLauncher.openCommand({ workspace: context.workspace ?? "", label: "tower", argv });
  };
  // In tmux the windows are the user's own, so there it opens only on request.
  core.runtime.onJob(towerChart, "pane.open", async (_, tower) => {
    if (config.towerPane && hostKindOf(tower.context.workspace ?? "") === "herdr") await openPane(tower);
    return undefined;
  });
  dispatcher.handle({
    ...talkHandlers(core, services, openPane),
    ...towerHandlers(core, services, (message, caller) => net.claims.checkShared(message, caller)),
    ...runHandlers(services, paths),
    ...memoryHandlers(services),
  });

  function start(): void {
    net.queue.attention.details(proposalChart, (proposal) => services.memory.question(proposal));
    net.claims.claims.onNews(({ kind, workspace, text }) => {
      if (!workspace) return;
      if (kind === "collision") towers.open(workspace);
      towers.note(workspace, kind === "collision" ? kind : "claim", text);
    });
  }

  return { ...services, neighbours: { start } };
}
