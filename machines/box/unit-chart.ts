import type { Attention, Chart, ChartState } from "../chart.ts";
import { described, explainNothing } from "../describe.ts";
import { ownedKey } from "./ownership.ts";
import { type UnitContext, type UnitEffect, type UnitEvent, type UnitInput, unitMachine } from "./unit.ts";
import { type UnitState, unitOutcomes } from "./views.ts";

const stateNames: readonly (readonly [string, UnitState])[] = [
  ...unitOutcomes.map((outcome) => [`ended.${outcome}`, outcome] as const),
  ["launched.preparing", "starting"],
  ["launched.manned.opening", "starting"],
  ["launched.manned", "working"],
  ["launched.closing", "finishing"],
  ["delivering.unpushed", "unpushed"],
  ["delivering", "finishing"],
];

export const stateOfUnit = ({ active }: ChartState<UnitContext>): UnitState =>
  stateNames.find(([path]) => active.has(path))?.[1] ?? "queued";

function attentionOf({ active, context }: ChartState<UnitContext>): Attention | null {
  if (!active.has("delivering.unpushed")) return null;
  const options = [
    { label: "Push again", event: "retry" },
    { label: "Leave it on the box", event: "giveUp" },
  ];
  return { kind: "failed", text: `${context.worktree.branch} could not be pushed.`, options };
}

/** Work that a controller dispatched to this box, from its order until its branch is on the remote. */
export const unitChart: Chart<UnitContext, UnitEvent, UnitEffect, UnitInput> = {
  name: "unit",
  machine: unitMachine,
  bossEvents: { retry: "Push its branch again", giveUp: "End it, and leave its branch unpushed on this computer" },
  describe: (state) =>
    described({
      name: `unit ${state.context.label}`,
      workspace: state.context.worktree.repository,
      task: `for ${state.context.controllerName}`,
      attention: attentionOf(state),
    }),
  keys: ({ context: { opening, main } }) => [opening, main].flatMap((id) => (id ? ownedKey(id) : [])),
  explain: explainNothing,
};
