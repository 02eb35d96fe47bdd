import { BoxMail } from "../../actors/box/box-mail.ts";
import { Dispatches } from "../../actors/box/dispatches.ts";
import { ItemRelay } from "../../actors/box/item-relay.ts";
import { RelayedItems } from "../../actors/box/relayed-items.ts";
import { UnitMains } from "../../actors/box/unit-mains.ts";
import { type Unit, Units } from "../../actors/box/units.ts";
import type { UnitView } from "../../machines/box/views.ts";
import type { Net } from "../server/net.ts";
import type { Access } from "./access.ts";
import { Adverts } from "./adverts.ts";
import { gitCheckouts } from "./checkouts.ts";
import { Remote } from "./remote.ts";
import { viewOfUnit } from "./unit-list.ts";

export interface BoxServices {
  post: BoxMail;
  units: Units;
  mains: UnitMains;
  dispatches: Dispatches;
  adverts: Adverts;
  viewOf(unit: Unit): UnitView;
}

/** Both ends: any computer may send work to a box, and one with a policy takes it. */
export function boxServices(net: Net, rules: Access): BoxServices {
  const { core, worktrees, subagents } = net;
  const { runtime, environments } = core;
  const { teams, channels, sightings, device, overview, teammates } = net.link;
  const { items, listing } = net.queue;
  const { openings, closings } = net.hosts;
  const { towers } = net.tower;
  const { holds } = net.fleet;
  const self = (): UnitView["box"] => ({ device: device.identity.id, name: device.name });
  const post = new BoxMail(channels);
  const link = { contacts: teams, post };

  const checkouts = gitCheckouts({
    worktrees,
    environment: () => environments.of(),
    async remove(worktree) {
      const { reaping } = net.fleet;
      const reasons = await reaping.reap(worktree, () => false);
      if (reasons.length === 0) reaping.forget(worktree);
      return reasons;
    },
  });
  const units = new Units(core, { ...link, rules, checkouts });
  const viewOf = (unit: Unit): UnitView => viewOfUnit(unit, self(), { units, items, holds });
  const mains = new UnitMains(core, { units, rules, post, checkouts, towers, openings, closings, subagents });
  new ItemRelay(runtime, { ...link, units, rules, items, listing, viewOf });
  const adverts = new Adverts(runtime, {
    teams,
    sightings,
    rules,
    units,
    holds,
    viewOf,
    changed: () => overview.changed(),
  });

  const isAdminOf = (team: string): boolean => rules.isAdmin({ team, device: self().device });
  const relayed = new RelayedItems(runtime, { ...link, items, isAdminOf });
  const fetchBranch = async (repository: string, branch: string, head: string): Promise<void> =>
    (await Remote.of(repository, environments.of(repository))).fetchBranch(branch, head);
  const dispatches = new Dispatches(core, { ...link, teammates, towers, relayed, fetchBranch, self });
  return { post, units, mains, dispatches, adverts, viewOf };
}
