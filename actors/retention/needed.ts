import { unitChart } from "../../machines/box/unit-chart.ts";
import { guestChart } from "../../machines/hosts/guest.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import { instructionChart } from "../../machines/tower/instruction.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Registry } from "../runtime/registry.ts";
import type { Subagents } from "../subagent/subagents.ts";

/** Any other ended actor that holds a key, such as a closed tower with its memory, waits to be found by it. */
const keysExpire: ReadonlySet<unknown> = new Set([
  sessionChart,
  subagentChart,
  guestChart,
  instructionChart,
  itemChart,
  unitChart,
]);

/** A worktree that stands has a living actor, so its subagent and that one's launcher are among these. */
function ancestorsOfTheLiving(actors: Registry): Set<string> {
  const ancestors = new Set(actors.all().flatMap(({ about }) => about.parent ?? []));
  for (const id of ancestors) {
    const parent = actors.get(id)?.about.parent;
    if (parent) ancestors.add(parent);
  }
  return ancestors;
}

/** The reasons for which an ended actor stays on record, however old it is. */
export function neededNow(
  { runtime: { actors }, presence }: Core,
  subagents: Pick<Subagents, "listedBy">,
): (actor: Actor) => boolean {
  const ancestors = ancestorsOfTheLiving(actors);
  const isAncestor = ({ id }: Actor): boolean => ancestors.has(id);
  const isFoundByKey = (actor: Actor): boolean =>
    !keysExpire.has(actor.chart) && (actor.chart.keys?.(actor).length ?? 0) > 0;
  const isConnected = ({ id }: Actor): boolean => presence.isConnected(id);
  const wasPutAside = ({ chart, active }: Actor): boolean =>
    chart === sessionChart && (active.has("connection.gone.stashed") || active.has("connection.left"));
  const isResumable = ({ id, chart, about: { parent } }: Actor): boolean =>
    chart === subagentChart && parent !== null && !!actors.get(parent) && subagents.listedBy(parent).includes(id);
  const wouldBeRaisedAgain = ({ id, chart, active }: Actor): boolean =>
    chart === itemChart &&
    active.has("closed.dismissed") &&
    actors.get(actors.of(itemChart, id)?.context.actor ?? "")?.ended === false;
  const ownsARecord = ({ id, chart }: Actor): boolean =>
    chart === unitChart && !!actors.get(actors.of(unitChart, id)?.context.main ?? "");
  // Its item could no longer be answered.
  const isHeld = ({ supervision }: Actor): boolean => supervision?.health === "held";
  const reasons = [
    isHeld,
    isAncestor,
    isFoundByKey,
    isConnected,
    wasPutAside,
    isResumable,
    wouldBeRaisedAgain,
    ownsARecord,
  ];
  return (actor) => reasons.some((holds) => holds(actor));
}
