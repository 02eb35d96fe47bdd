import { short } from "../../machines/train/texts.ts";
import type { CarView, CheckView, LineView, TrainStatus, TrainView } from "../../machines/train/views.ts";
import { counted, listed } from "../../machines/words.ts";
import type { TrainLog } from "../protocol/commands/train.ts";
import { table, timeOfDay } from "../server/words.ts";

const decidedShown = 40;
const stateWords = {
  waiting: "is waiting",
  riding: "is riding",
  landed: "landed",
  dropped: "was dropped",
  withdrawn: "was withdrawn",
};

export function lineText({ repository, base, check, slots, failureRate, flakes }: LineView): string {
  const record = `${(failureRate * 100).toFixed(1)}% of cars expected to fail${flakes > 0 ? `, ${counted(flakes, "flake")}` : ""}`;
  return `${repository}: onto ${base}, checked by \`${check}\` in ${counted(slots, "slot")}; ${record}`;
}

export const carText = ({ branch, head, state, reason }: CarView): string =>
  `${branch} (${short(head)}) ${stateWords[state]}${reason ? `: ${reason}` : "."}`;

function carTable(cars: readonly CarView[], trains: readonly TrainView[]): string {
  const holds = trains.flatMap(({ hold }) => hold?.text ?? []);
  const rows = cars.map(({ branch, head, state, reason, log }) => {
    // A held train says why once, below.
    const own = reason && !holds.some((text) => reason.endsWith(text)) ? reason : "";
    return [branch, short(head), state, `${own}${log ? ` Log: ${log}` : ""}`];
  });
  return table([["BRANCH", "HEAD", "STATE", ""], ...rows]);
}

const trainText = ({ name, summary, hold }: TrainView): string => `${name}${hold ? " needs you" : ""}: ${summary}`;

export function statusText(status: TrainStatus): string {
  const recent = status.cars.filter(
    ({ state }, index, all) => state === "waiting" || state === "riding" || index >= all.length - decidedShown,
  );
  const trains = status.trains.filter(({ state }) => state !== "boarding.empty");
  const cars = recent.length > 0 ? carTable(recent, trains) : "No cars. Queue one with: sb train add <branch>";
  return [lineText(status), cars, trains.map(trainText).join("\n")].filter(Boolean).join("\n\n");
}

const outcomeWords = (outcome: string): string => outcome.replaceAll(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

export function checkCells({ round, branches, outcome, detail, startedAt, endedAt }: CheckView): string[] {
  const cars = branches.length > 3 ? `${branches[0]} … ${branches.at(-1)} (${branches.length})` : listed(branches);
  const result = `${outcomeWords(outcome)}${outcome === "passed" || !detail ? "" : ` (${detail})`}`;
  return [
    `round ${round}`,
    cars || "the base alone",
    result,
    endedAt ? `${((endedAt - startedAt) / 1000).toFixed(1)}s` : "",
  ];
}

export function logText({ cars, trains }: TrainLog): string {
  const sections = trains.map((train) => {
    const checks = table(train.checks.map((check) => [timeOfDay(check.startedAt), ...checkCells(check), check.id]));
    const own = cars.filter((car) => car.train === train.id).map(carText);
    return [trainText(train), checks, ...own].filter(Boolean).join("\n").replaceAll("\n", "\n  ");
  });
  const others = cars.filter((car) => !trains.some(({ id }) => id === car.train)).map(carText);
  return [...sections, others.join("\n")].filter(Boolean).join("\n\n") || "No train has departed yet.";
}
