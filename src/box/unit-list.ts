import type { Dispatches } from "../../actors/box/dispatches.ts";
import type { Unit, Units } from "../../actors/box/units.ts";
import type { Holds } from "../../actors/fleet/holds.ts";
import type { Items } from "../../actors/queue/items.ts";
import { stateOfUnit } from "../../machines/box/unit-chart.ts";
import { hasEnded, type UnitView } from "../../machines/box/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Adverts } from "./adverts.ts";

export function viewOfUnit(
  unit: Unit,
  box: UnitView["box"],
  { units, items, holds }: { units: Units; items: Items; holds: Holds },
): UnitView {
  const { id, since, context } = unit;
  const { label, team, controller, controllerName, worktree, head, reason } = context;
  const state = stateOfUnit(unit);
  const isAsking =
    state === "working" &&
    items.open().some(({ context }) => context.kind !== "idle" && units.of(context.actor)?.id === id);
  const isHeld = state === "working" && holds.of(context.main ?? "") !== null;
  return {
    ...{ id, label, team, box, controller: { device: controller, name: controllerName } },
    ...{
      state: isAsking ? "asking" : isHeld ? "paused" : state,
      base: worktree.base,
      branch: worktree.branch,
      head,
      reason,
      since,
    },
  };
}

interface Sources {
  units: Units;
  dispatches: Dispatches;
  adverts: Adverts;
  viewOf(unit: Unit): UnitView;
}

/** Every unit that this computer knows of: those it runs, those it sent, and those that boxes show their admins. */
export function listUnits({ units, dispatches, adverts, viewOf }: Sources, ended: number): UnitView[] {
  const shown = adverts.units();
  const sent = dispatches.latest(ended).map((dispatch) => {
    const view = dispatches.viewOf(dispatch);
    const there = shown.find(({ id, box }) => id === view.id && box.device === view.box.device);
    // While it is away, its box knows better what it does. How it ended is this computer's own finding.
    return there && dispatch.active.has("away") && !hasEnded(there.state) ? { ...view, state: there.state } : view;
  });
  const others = shown.filter(({ id }) => !dispatches.get(id));
  return [...units.latest(ended).map(viewOf), ...sent, ...others].sort(
    (a, b) => Number(hasEnded(a.state)) - Number(hasEnded(b.state)) || b.since - a.since,
  );
}

/** By id, or by label. Among namesakes, those that have not ended go first. */
export function findUnit(views: readonly UnitView[], who: string): UnitView {
  const byId = views.filter(({ id }) => id === who);
  const named = byId.length > 0 ? byId : views.filter(({ label }) => label.toLowerCase() === who.toLowerCase());
  const living = named.filter(({ state }) => !hasEnded(state));
  const [found, ...others] = living.length > 0 ? living : named.slice(0, 1);
  if (found && others.length === 0) return found;
  if (!found)
    throw new Refusal("unknown-unit", `no unit that this computer may see is called ${who}. See: sb link units`);
  const candidates = living.map(({ id, box }) => `${id} (on ${box.name})`).join(", ");
  throw new Refusal("ambiguous-name", `say which unit, by its id: ${candidates}.`);
}
