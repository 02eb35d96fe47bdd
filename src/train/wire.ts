import { join } from "node:path";
import type { Subject } from "../../actors/core.ts";
import { Trains } from "../../actors/train/trains.ts";
import { tokenVariable } from "../protocol/environment.ts";
import { trainHandlers } from "../server/commands/train.ts";
import type { Net } from "../server/net.ts";
import { outsiderId } from "../server/reception.ts";
import { gitRailway } from "./git-railway.ts";
import { Slots } from "./slots.ts";

export type TrainParts = { trains: Trains & Subject };

export function wireTrain(net: Net): TrainParts {
  const outsider = (): Record<string, string> => ({ [tokenVariable]: net.tokens.issue(outsiderId) });
  const railway = gitRailway(new Slots(join(net.paths.state, "trains")), {
    withRoom: (_, work) => work(outsider()),
    outsider,
  });
  const trains = new Trains(net.core, { railway, towers: { find: () => null, note() {}, wake() {} } });
  net.dispatcher.handle(trainHandlers(net.core, trains));
  return { trains };
}
