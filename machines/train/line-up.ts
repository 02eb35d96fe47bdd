import type { ChartState } from "../chart.ts";
import type { CarContext } from "./car-machine.ts";

type Car = ChartState<CarContext>;

export interface LineUp<Item> {
  /** The cars of the next train, each behind those that it depends on. */
  batch: Item[];
  /** All that could ride, on this train or a later one. */
  ready: number;
  full: boolean;
}

/** First come, first served: only a car that is held or unfit, or behind one that is, is ever passed. */
export function lineUp<Item extends Car>(
  queue: readonly Item[],
  maxCars: number,
  isFit: (car: Item) => boolean,
): LineUp<Item> {
  const byId = new Map(queue.map((car) => [car.id, car]));
  const canRide = new Map<string, boolean>();
  const ready: Item[] = [];
  const admit = (car: Item | undefined): boolean => {
    // A car that is no longer queued has landed: any other end drops its dependents.
    if (!car) return true;
    if (car.active.has("queued.riding")) return isFit(car);
    const known = canRide.get(car.id);
    if (known !== undefined) return known;
    canRide.set(car.id, false);
    if (!car.active.has("queued.waiting") || !isFit(car)) return false;
    if (!car.context.after.every((id) => admit(byId.get(id)))) return false;
    canRide.set(car.id, true);
    ready.push(car);
    return true;
  };
  for (const car of queue) admit(car);

  const batch: Item[] = [];
  let room = maxCars;
  for (const car of ready) {
    room = Math.min(room, car.context.company ?? room);
    if (batch.length >= room) break;
    batch.push(car);
  }
  return { batch, ready: ready.length, full: batch.length >= room };
}
