import { join } from "node:path";
import type { Subject } from "../../actors/core.ts";
import type { Role } from "../../actors/subagent/ports.ts";
import type { Towers } from "../../actors/train/ports.ts";
import { Trains } from "../../actors/train/trains.ts";
import { tokenVariable } from "../protocol/environment.ts";
import { trainHandlers } from "../server/commands/train.ts";
import type { Net } from "../server/net.ts";
import { outsiderId } from "../server/reception.ts";
import { readRoles, sharedRoleFolders } from "../subagent/roles.ts";
import { gitRailway } from "./git-railway.ts";
import { Slots } from "./slots.ts";

export type TrainParts = { trains: Trains & Subject };

export function wireTrain(net: Net): TrainParts {
  const { core, paths, tokens, subagents } = net;
  const railway = gitRailway(new Slots(join(paths.state, "trains")), {
    withRoom: (purpose, work) => net.fleet.slots.run(purpose, work),
    outsider: () => ({ [tokenVariable]: tokens.issue(outsiderId) }),
  });
  const towers: Towers = {
    find: (workspace) => net.tower.towers.find(workspace)?.id ?? null,
    note: (workspace, line) => net.tower.towers.note(workspace, "car", line),
    wake: (workspace, text) => void net.tower.towers.wake(workspace, text),
  };

  async function role(repository: string): Promise<Role | null> {
    const folders = [join(repository, ".pi", "agents"), ...sharedRoleFolders(paths, net.dist)];
    const reviewer = (await readRoles(folders)).get("reviewer") ?? null;
    if (reviewer && "problem" in reviewer) throw new Error(reviewer.problem);
    return reviewer;
  }

  const trains = new Trains(core, { railway, towers, reviewers: { subagents, role } });
  net.dispatcher.handle(trainHandlers(core, trains));
  return { trains };
}
