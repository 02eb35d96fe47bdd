import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type LinkParts = Record<string, Subject>;

export function wireLink(_net: Net): LinkParts {
  return {};
}
