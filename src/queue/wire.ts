import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type QueueParts = Record<string, Subject>;

export function wireQueue(_net: Net): QueueParts {
  return {};
}
