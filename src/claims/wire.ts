import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type ClaimsParts = Record<string, Subject>;

export function wireClaims(_net: Net): ClaimsParts {
  return {};
}
