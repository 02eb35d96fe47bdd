import type { Runtime } from "../../actors/runtime/runtime.ts";
import type { Car } from "../../actors/train/ledger.ts";
import type { Trains } from "../../actors/train/trains.ts";
import type { Train } from "../../actors/train/yard.ts";
import { carChart } from "../../machines/train/car-chart.ts";
import { summaryOf, trainChart } from "../../machines/train/chart.ts";
import { carText } from "./words.ts";

/** What held it may be gone by now. */
export const isLooking = (train?: Train): boolean => Boolean(train?.context.hold && !train.tags.has("stalled"));

/** Sends a line for each change in a repository's trains and each decided car. Returns a function that stops. */
export function watchProgress(
  runtime: Runtime,
  trains: Trains,
  repository: string,
  send: (line: string) => void,
): () => void {
  const said = new Map<string, string>();
  const say = (id: string, line: string): void => {
    if (said.get(id) !== line) send(line);
    said.set(id, line);
  };
  const sayTrain = (train: Train): void => {
    if (train.active.has("boarding.empty") || isLooking(train)) return;
    say(train.id, `${train.context.name}: ${summaryOf(train)}`);
  };
  for (const train of trains.formation.trains(repository)) sayTrain(train);
  return runtime.transaction.onCommit(({ actors }) => {
    const cars = actors.filter(({ chart, active }) => chart === carChart && !active.has("queued")) as Car[];
    for (const car of cars) if (car.context.repository === repository) say(car.id, carText(trains.carView(car)));
    for (const train of actors.filter(({ chart }) => chart === trainChart) as Train[]) {
      if (train.context.repository === repository) sayTrain(train);
    }
  });
}
