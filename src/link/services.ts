import { Confirms } from "../../actors/link/confirms.ts";
import { Letters } from "../../actors/link/letters.ts";
import type { Contact } from "../../actors/link/ports.ts";
import { Teammates } from "../../actors/link/teammates.ts";
import { viewOf } from "../../actors/runtime/actor.ts";
import { groupOf } from "../../actors/runtime/registry.ts";
import type { BoxView } from "../../machines/box/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import { glanceOf } from "../protocol/glance.ts";
import type { Net } from "../server/net.ts";
import { type Acts, linkActs } from "./acts.ts";
import { Channels } from "./channels.ts";
import { Device } from "./device.ts";
import { Invites } from "./invites.ts";
import { Overview } from "./overview.ts";
import { Requests } from "./requests.ts";
import { SharedBoards } from "./shared-boards.ts";
import { Sightings } from "./sightings.ts";
import type { Team } from "./team.ts";
import { Teams } from "./teams.ts";

export interface LinkServices {
  device: Device;
  teams: Teams;
  invites: Invites;
  sightings: Sightings;
  channels: Channels;
  boards: SharedBoards;
  teammates: Teammates;
  letters: Letters;
  confirms: Confirms;
  overview: Overview;
  acts: Acts;
  requests: Requests;
}

export function linkServices(net: Net): LinkServices {
  const { core, config, claims, tower } = net;
  const isBox = (): boolean => net.box.access.isBox;
  const { runtime } = core;
  const towers = (): Map<string, string> =>
    new Map(
      runtime.actors
        .group(groupOf.chart("tower"))
        .map((tower) => [tower.about.workspace ?? "", glanceOf(viewOf(tower)).word]),
    );
  const device = new Device(runtime);
  const teams = new Teams(runtime, device);
  const invites = new Invites(runtime, device, teams);
  const sightings = new Sightings(runtime, teams);
  const channels = new Channels(runtime, teams, sightings);
  const boards = new SharedBoards(runtime, teams, sightings, { board: claims.board, towers, isBox });
  const teammates = new Teammates(runtime, teams, config.link.trust, isBox);
  const mayAsk = (from: Contact): boolean => {
    // An ally run tells of every main in the project, so on a box it is for those who may see them all.
    const grant = isBox() && net.box.access.grantOf(from);
    return !grant || (!(grant instanceof Refusal) && grant.operates === "all");
  };
  const letters = new Letters(core, channels, config.limits, mayAsk);
  const confirms = new Confirms(runtime, { post: channels, contacts: teams, letters, teammates });
  const boxOf = (team: Team, member: string): BoxView | null =>
    isBox() && member === device.identity.id ? net.box.adverts.own(team, member) : net.box.adverts.boxOf(team, member);
  const overview = new Overview(runtime, { device, teams, invites, sightings, boards, teammates, boxOf });
  const acts = linkActs({ device, teams, invites, teammates, letters, overview });
  const requests = new Requests(core, confirms, acts, tower.towers.ledger, isBox);
  return {
    device,
    teams,
    invites,
    sightings,
    channels,
    boards,
    teammates,
    letters,
    confirms,
    overview,
    acts,
    requests,
  };
}
