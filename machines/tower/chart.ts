import type { Attention, Chart, ChartState, Description } from "../chart.ts";
import { headMachine, towerMachine } from "./machine.ts";
import type { DeskContext, DeskEffect, DeskEvent, DeskInput } from "./types.ts";

export type DeskChart = Chart<DeskContext, DeskEvent, DeskEffect, DeskInput>;

export const towerKey = (workspace: string): string => `tower:${workspace}`;
export const headKey = "head";
/** The desks that wait for room to run. */
export const dueGroup = "desks:due";

function attentionOf({ name, parked, failure }: DeskContext): Attention | null {
  if (parked === 0) return null;
  return {
    kind: "failed",
    text: `${name} could not handle ${parked === 1 ? "an event" : `${parked} events`}: ${failure}`,
    options: [
      { label: "Deliver again", event: "redeliver" },
      { label: "Drop", event: "drop" },
    ],
  };
}

function describe({ context }: ChartState<DeskContext>): Description {
  const { name, workspace, transcript } = context;
  const position = workspace === null ? "head" : "tower";
  const nowhere = { kind: null, tab: null, parent: null, task: null, process: null };
  return { position, name, workspace, transcript, ...nowhere, attention: attentionOf(context) };
}

export const headChart: DeskChart = {
  name: "head",
  machine: headMachine,
  bossEvents: {
    interrupt: "Stop its run, and park that run's events",
    redeliver: "Deliver the parked events again",
    drop: "Drop the parked events",
    new: "Start the conversation afresh",
  },
  describe,
  keys: ({ context: { workspace } }) => [workspace === null ? headKey : towerKey(workspace)],
  groups: ({ active }) => (active.has("open.work.due") ? [dueGroup] : []),
  explain(code, { context: { name } }) {
    if (code === "no-run") return `${name} has no run under way.`;
    if (code === "nothing-parked") return `${name} has no parked events.`;
    return `${name} still has events. Let it finish, and deliver again or drop what is parked.`;
  },
};

export const towerChart: DeskChart = {
  ...headChart,
  name: "tower",
  machine: towerMachine,
  bossEvents: { ...headChart.bossEvents, close: "Close it until it is needed again" },
};
