import { AllyPolicy } from "../../actors/link/ally-policy.ts";
import { AllyRuns } from "../../actors/link/ally-runs.ts";
import { confirmChart } from "../../machines/link/confirm.ts";
import { linkHandlers } from "../server/commands/link.ts";
import type { Net } from "../server/net.ts";
import { type LinkServices, linkServices } from "./services.ts";
import { towerPeers } from "./tower-peers.ts";
import { isShared } from "./tracked-files.ts";

export type LinkParts = Pick<
  LinkServices,
  "teams" | "channels" | "boards" | "sightings" | "device" | "overview" | "teammates"
> & {
  allyRuns: AllyRuns;
};

export function wireLink(net: Net): LinkParts {
  const { runtime, mail } = net.core;
  const { towers, runs, briefing, exchange } = net.tower;
  const services = linkServices(net);
  const { teams, channels, boards, sightings, device, confirms, teammates, letters, overview } = services;

  const allyParts = { contacts: teams, teammates, letters, towers, runs, runsPerHour: net.config.link.runsPerHour };
  const allyRuns = new AllyRuns(runtime, allyParts);
  const confirmMs = net.config.link.confirmSeconds * 1000;
  const policy = new AllyPolicy(runtime, { ...allyParts, allyRuns, confirms, briefing, isShared, confirmMs });
  runs.register("ally", policy);
  exchange.connect(towerPeers({ teams, letters, overview, policy }));

  // What a teammate asked for stays marked so: from a main that was opened for it, down to that main's subagents.
  mail.peerOf = (id) => {
    const about = runtime.actors.get(id)?.about;
    if (about?.position === "subagent") return mail.peerOf(about.parent ?? "");
    if (about?.position !== "main" && about?.position !== "member") return null;
    const unit = net.box.access.isBox ? net.box.units.of(id) : undefined;
    return unit?.context.controllerName ?? towers.ledger.awaiting(id).find(({ opened }) => opened)?.peer ?? null;
  };

  net.queue.attention.details(confirmChart, (confirm) => confirms.fullText(confirm));
  net.dispatcher.handle(linkHandlers(runtime, services));
  return { teams, channels, boards, sightings, device, overview, teammates, allyRuns };
}
