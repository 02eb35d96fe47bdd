import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type FleetParts = Record<string, Subject>;

export function wireFleet(_net: Net): FleetParts {
  return {};
}
