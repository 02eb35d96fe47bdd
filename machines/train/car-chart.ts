import type { Attention, Chart, ChartState } from "../chart.ts";
import { described } from "../describe.ts";
import { type CarContext, type CarEffect, type CarEvent, type CarInput, carMachine } from "./car-machine.ts";
import type { CarState } from "./views.ts";

type State = ChartState<CarContext>;

export const queueOf = (repository: string): string => `cars:${repository}`;
export const dependentsOf = (car: string): string => `cars-after:${car}`;
export const unheardOf = (repository: string): string => `cars-unheard:${repository}`;

export function carStateOf({ active }: State): CarState {
  if (active.has("queued")) return active.has("queued.riding") ? "riding" : "waiting";
  if (active.has("dropped")) return "dropped";
  return active.has("landed") ? "landed" : "withdrawn";
}

function attentionOf({ active, context: { branch, reason, log } }: State): Attention | null {
  if (active.has("dropped.unheard")) {
    const text = `${branch} was dropped: ${reason}${log ? ` Log: ${log}` : ""}`;
    return { kind: "failed", text, options: [{ label: "Seen", event: "dismiss" }] };
  }
  if (!active.has("queued.held") || active.has("queued.held.byRequest")) return null;
  const options = [
    { label: "Let it ride", event: "allow" },
    { label: "Return it", event: "deny" },
  ];
  return { kind: "permission", text: `${branch} is held: ${reason}`, options };
}

export const carChart: Chart<CarContext, CarEvent, CarEffect, CarInput> = {
  name: "car",
  machine: carMachine,
  bossEvents: { allow: "Let a held car ride", deny: "Return a held car", dismiss: "Note that it was dropped" },
  describe(state) {
    const { branch, workspace, reason } = state.context;
    // Prefixed, since a branch is often named after its agent.
    return described({ name: `car ${branch}`, workspace, task: reason, attention: attentionOf(state) });
  },
  groups: ({ active, context: { repository, after } }) =>
    active.has("queued") ? [queueOf(repository), ...after.map(dependentsOf)] : [unheardOf(repository)],
  explain(code, { context: { branch, reason } }) {
    if (code === "not-held") return `${branch} is not held. See sb train status.`;
    if (code === "held") return `${branch} is held already: ${reason}`;
    return `${branch} changes the train's rules, so only the boss can release it.`;
  },
};
