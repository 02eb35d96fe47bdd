import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type TrainParts = Record<string, Subject>;

export function wireTrain(_net: Net): TrainParts {
  return {};
}
