import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type HostsParts = Record<string, Subject>;

export function wireHosts(_net: Net): HostsParts {
  return {};
}
