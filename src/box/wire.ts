import { resolve } from "node:path";
import { unitChart } from "../../machines/box/unit-chart.ts";
import { boxHandlers } from "../server/commands/box.ts";
import type { Net } from "../server/net.ts";
import { Access } from "./access.ts";
import { PolicyFile } from "./policy-file.ts";
import { type BoxServices, boxServices } from "./services.ts";

export interface BoxParts extends Pick<BoxServices, "units" | "mains" | "adverts"> {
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
  const access = new Access(net.core.runtime, net.link.teams, policy);
  net.core.environments.usesOnlyOwn = access.isBox;
  const services = boxServices(net, access);
  const { units, mains, adverts } = services;
  net.queue.attention.details(unitChart, ({ id, about }) => `${about.attention?.text}\n${units.textsOf(id).pushError}`);
  net.dispatcher.handle(boxHandlers(net, services));
  return { policy, access, units, mains, adverts };
}
