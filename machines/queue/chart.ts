import type { Chart, ChartState } from "../chart.ts";
import { described } from "../describe.ts";
import { isOnlyNews } from "./item.ts";
import { type ItemContext, type ItemEffect, type ItemEvent, itemMachine } from "./machine.ts";

export const itemKey = (topic: string, key: string): string => `item:${topic}:${key}`;
export const itemsOf = (actor: string): string => `items:${actor}`;

const endings = {
  answered: "it already has another answer",
  answeredInPane: "it was answered in its own terminal",
  decided: "its tower decided it in auto mode",
  refused: "auto mode denied it",
  dismissed: "it was dismissed",
  withdrawn: "its asker went on, or ended",
};

function explain(code: string, { context: { id, kind, takes }, active }: ChartState<ItemContext>): string {
  if (code === "stale") {
    const ending = Object.entries(endings).find(([state]) => active.has(`closed.${state}`))?.[1];
    return `${id} is stale: ${ending}. Nothing was changed. See what waits now: sb queue`;
  }
  if (code === "still-blocks")
    return `something waits on ${id}. Answer it, or hide it for a while: sb queue skip ${id}`;
  if (code === "wrong-answer" && takes.length > 0) return `${id} takes only: ${takes.join(", ")}.`;
  if (isOnlyNews({ kind, takes })) return `${id} is news, and takes no answer. To put it away: sb queue dismiss ${id}`;
  return `${id} can only be answered in its own pane. Go there: sb queue open ${id}`;
}

export const itemChart: Chart<ItemContext, ItemEvent, ItemEffect, ItemContext> = {
  name: "item",
  machine: itemMachine,
  bossEvents: {},
  explain,
  describe: ({ context: { id, kind } }) => described({ kind, name: id }),
  keys: ({ context: { topic, key }, active }) =>
    active.has("open") || active.has("closed.dismissed") ? [itemKey(topic, key)] : [],
  groups: ({ context: { actor } }) => (actor ? [itemsOf(actor)] : []),
};
