import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type ClaudeParts = Record<string, Subject>;

export function wireClaude(_net: Net): ClaudeParts {
  return {};
}
