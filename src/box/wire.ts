import { resolve } from "node:path";
import type { Net } from "../server/net.ts";
import { Access } from "./access.ts";
import { PolicyFile } from "./policy-file.ts";

export interface BoxParts {
  policy: PolicyFile;
  access: Access;
}

/** Remembered, so that a box which is started by hand or by one of its pis is still under its policy. */
function policyPath({ core }: Net): string | null {
  const stored = core.runtime.collection<string>("box-policy");
  const given = process.env.STRAW_BOSS_POLICY;
  if (given === "off") stored.delete("path");
  else if (given) stored.put("path", resolve(given));
  return stored.get("path") ?? null;
}

export function wireBox(net: Net): BoxParts {
  const policy = new PolicyFile(policyPath(net));
  return { policy, access: new Access(net.core.runtime, net.link.teams, policy) };
}
