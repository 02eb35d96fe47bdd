import type { Subject } from "../../actors/core.ts";
import type { Net } from "../server/net.ts";

export type CommsParts = Record<string, Subject>;

export function wireComms(_net: Net): CommsParts {
  return {};
}
