import type { Attention, Chart, ChartState } from "../chart.ts";
import { described } from "../describe.ts";
import { oneLine } from "../one-line.ts";
import { counted, listed } from "../words.ts";
import { trainMachine } from "./machine.ts";
import { short } from "./texts.ts";
import type { TrainContext, TrainEffect, TrainEvent, TrainInput } from "./types.ts";

type TrainState = ChartState<TrainContext>;

export const boardingKey = (repository: string): string => `boarding:${repository}`;
export const departedKey = (repository: string): string => `departed:${repository}`;
export const trainsOf = (repository: string): string => `trains:${repository}`;

/** One line on what a train is doing, or how it ended. */
export function summaryOf({ active, context }: TrainState): string {
  const { waiting, cars, hold, round, running, landing, policy, landed, dropped, span, pullRequest } = context;
  const tally = `${landed.length} landed, ${dropped.length} dropped in ${counted(round, "round")}`;
  if (active.has("boarding.due")) return `${counted(waiting, "car")} waiting for the train ahead`;
  if (active.has("boarding")) return waiting > 0 ? `${counted(waiting, "car")} waiting to depart` : "no cars";
  if (active.has("ended")) return active.has("ended.deployed") ? `${tally}; deployed` : tally;
  if (active.has("deploying.approval")) return `${tally}; the deploy waits for the boss`;
  if (hold) return hold.text;
  if (active.has("departed.awaitingSpace")) return "the disk was full, so it tries again after a pause";
  if (active.has("departed.pausing")) return "git or the computer failed, so it tries again after a pause";
  if (active.has("deploying")) return `deploying ${short(span?.to ?? "")}`;
  if (active.has("departed.landing")) {
    return `landing ${counted(landing?.cars.length ?? 0, "car")} on ${policy.base}${pullRequest ? ` by ${pullRequest}` : ""}`;
  }
  if (active.has("departed.checking")) {
    const lengths = running.map(({ length }) => (length === 0 ? `${policy.base} alone` : `the first ${length}`));
    return `round ${round}, ${counted(cars.length, "car")} aboard: checking ${lengths.join(", ")}`;
  }
  return `${active.has("departed.reviewing") ? "reviewing" : "merging"} ${counted(cars.length, "car")}`;
}

function attentionOf({ active, context: { name, hold, landed, span, policy } }: TrainState): Attention | null {
  const skip = { label: "Skip", event: "skip" };
  if (active.has("deploying.approval")) {
    const text = `Deploy ${policy.base} at ${short(span?.to ?? "")}? ${name} landed ${listed(landed)}.`;
    return { kind: "permission", text, options: [{ label: "Deploy", event: "deploy" }, skip] };
  }
  if (active.has("deploying.unsettled")) {
    const options = [
      { label: "Deploy again", event: "deploy" },
      ...(policy.deploy?.verify ? [{ label: "Verify", event: "verify" }] : []),
      ...(policy.deploy?.rollback ? [{ label: "Roll back", event: "rollBack" }] : []),
      skip,
    ];
    return { kind: "failed", text: `The deploy of ${name} needs you. ${hold?.text}`, options };
  }
  if (!hold || !active.has("departed")) return null;
  const options = [
    { label: "Try again", event: "retry" },
    { label: "Return its cars", event: "cancel" },
  ];
  return {
    kind: "failed",
    text: `${name} ${active.has("departed.held") ? "is held" : "waits"}: ${hold.text}`,
    options,
  };
}

export const trainChart: Chart<TrainContext, TrainEvent, TrainEffect, TrainInput> = {
  name: "train",
  machine: trainMachine,
  bossEvents: {
    depart: "Leave now, with the waiting cars",
    retry: "Let a held train try again",
    cancel: "Return a held train's cars to their authors",
    deploy: "Deploy what it landed",
    verify: "Verify an unsettled deploy",
    rollBack: "Roll an unsettled deploy back",
    skip: "Leave the deploy as it is",
  },
  describe(state) {
    const { name, workspace, parent } = state.context;
    const [task, attention] = [oneLine(summaryOf(state)), attentionOf(state)];
    return described({ position: "train", name, workspace, parent, task, attention });
  },
  keys({ active, context: { repository } }) {
    if (active.has("boarding")) return [boardingKey(repository)];
    return active.has("departed") ? [departedKey(repository)] : [];
  },
  groups: ({ context }) => [trainsOf(context.repository)],
  explain(code, { context: { policy, hold, pullRequest } }) {
    if (code === "no-cars") return "no car is waiting. Queue one with sb train add.";
    if (code === "landing") return `it is landing on ${policy.base} right now. Revert it afterwards, if need be.`;
    return `it may have landed already: ${hold?.text ?? `the host is merging ${pullRequest}.`}`;
  },
};
