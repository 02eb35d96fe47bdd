import type { Net } from "../server/net.ts";

export type BoxParts = Record<string, never>;

export function wireBox(_net: Net): BoxParts {
  return {};
}
