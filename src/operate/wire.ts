import type { Net } from "../server/net.ts";

export type OperateParts = Record<string, never>;

export function wireOperate(_net: Net): OperateParts {
  return {};
}
