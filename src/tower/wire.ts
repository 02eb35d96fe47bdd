import type { Subject } from "../../actors/core.ts";
import { manifest } from "../protocol/manifest.ts";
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
  dispatcher.handle({
    ...talkHandlers(core, services),
    ...towerHandlers(core, services, (message, caller) => net.claims.checkShared(message, caller)),
    ...runHandlers(services, paths),
    ...memoryHandlers(services),
  });

  function start(): void {
    net.claims.claims.onNews(({ kind, workspace, text }) => {
      if (!workspace) return;
      if (kind === "collision") towers.open(workspace);
      towers.note(workspace, kind === "collision" ? kind : "claim", text);
    });
  }

  return { ...services, neighbours: { start } };
}
