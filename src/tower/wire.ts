import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type TowerParts = Record<string, Subject>;

export function wireTower(_net: Net): TowerParts {
  return {};
}
