import { secondRunUpTo } from "./patience.ts";
import { planRound } from "./plan-round.ts";
import type { Drop, Ticket, TrainContext, Verdict } from "./types.ts";

/** What the verdicts so far prove. A prefix is named by its length; that of length 0 is the base alone. */

/** More failures in a row cast doubt on the computer, and the base is checked before any further car. */
const accusedAtMost = 3;

export const commitAt = ({ base, links }: TrainContext, length: number): string => links[length - 1]?.commit ?? base;

export const verdictAt = (train: TrainContext, length: number): Verdict | undefined =>
  train.verdicts[commitAt(train, length)];

export const isRed = (verdict: Verdict | undefined): boolean => verdict !== undefined && verdict.outcome !== "passed";

export const ticketsOf = ({ cars, links }: TrainContext, length: number): Ticket[] =>
  links.slice(0, length).flatMap(({ car }) => cars.find(({ id }) => id === car) ?? []);

/** 0 if no prefix has passed. */
export const longestGreen = ({ links, verdicts }: TrainContext): number =>
  links.findLastIndex(({ commit }) => verdicts[commit]?.outcome === "passed") + 1;

/** Cars that passed, but would change the rules that judge later ones. That takes the boss's word. */
export const unapprovedGreens = (train: TrainContext): string[] =>
  train.links
    .slice(0, longestGreen(train))
    .filter(({ car, changesRules }) => changesRules && !train.cars.find(({ id }) => id === car)?.approved)
    .map(({ car }) => car);

/** 0 if no prefix has failed. */
export const shortestRed = ({ links, verdicts }: TrainContext): number =>
  links.findIndex(({ commit }) => isRed(verdicts[commit])) + 1;

export const baseIsRed = (train: TrainContext): boolean => isRed(verdictAt(train, 0));

/** The length of a prefix whose check said nothing about it, or -1. */
export function withoutVerdict(train: TrainContext): number {
  const outcomes = Array.from({ length: train.links.length + 1 }, (_, length) => verdictAt(train, length)?.outcome);
  return outcomes.findIndex((outcome) => outcome === "couldNotStart" || outcome === "cutShort");
}

/** Whether the base passed no earlier than a prefix failed, so that the fault is the cars' and not the computer's. */
export function baseIsCleared(train: TrainContext): boolean {
  const [base, red] = [verdictAt(train, 0), verdictAt(train, shortestRed(train))];
  return base?.outcome === "passed" && red !== undefined && base.round >= red.round;
}

/** Whether the first car's check has failed just once, which may have been a flake, and the train can afford to ask again. */
export function needsSecondRun(train: TrainContext): boolean {
  const { cars, landed, dropped, policy } = train;
  const isShort = cars.length + landed.length + dropped.length <= secondRunUpTo.cars;
  // `retries` has repeated a plain failure already, but not a timeout or a failed set-up.
  const isAffordable = policy.retries > 0 || isShort || policy.failureRate <= secondRunUpTo.failureRate;
  return isAffordable && shortestRed(train) === 1 && verdictAt(train, 1)?.runs === 1;
}

export const accusedOf = ({ cars }: TrainContext): Ticket[] => cars.filter(({ accusation }) => accusation);

/**
 * Whether the cars behind the first may supply the pass that confirms its failure, which saves a round on the base.
 * A timeout or a failed set-up is as likely the network's, and only the base itself settles that.
 */
export function mayAccuseFirst(train: TrainContext): boolean {
  const failedOnGreen = verdictAt(train, 0)?.outcome === "passed" && verdictAt(train, 1)?.outcome === "failed";
  return failedOnGreen && train.links.length > 1 && accusedOf(train).length < accusedAtMost;
}

/** The accused cars since whose failure a check has passed. */
export function confirmedDrops({ cars, verdicts }: TrainContext): { car: string; drop: Drop }[] {
  const passes = Object.values(verdicts).filter(({ outcome }) => outcome === "passed");
  return cars.flatMap(({ id, accusation }) =>
    accusation && passes.some(({ round }) => round >= accusation.round) ? { car: id, drop: accusation.drop } : [],
  );
}

/** The cars of the next chain: a repair with those that it depends on, or all but the accused and their dependents. */
export function carsToMerge({ cars, repair }: TrainContext): Ticket[] {
  if (repair) {
    const wanted = new Set([repair]);
    for (const { id, after } of cars.toReversed()) if (wanted.has(id)) for (const other of after) wanted.add(other);
    return cars.filter(({ id }) => wanted.has(id));
  }
  const aside = new Set<string>();
  for (const { id, after, accusation } of cars) if (accusation || after.some((car) => aside.has(car))) aside.add(id);
  return cars.filter(({ id }) => !aside.has(id));
}

/** On a red base, the next car to try without the others. A repair is most likely the newest. */
export function nextRepair(train: TrainContext): Ticket | undefined {
  const failedFirst = isRed(verdictAt(train, 1)) ? train.links[0]?.car : null;
  return train.cars.findLast(({ id }) => id !== failedFirst && !train.noRepair.includes(id));
}

/** The prefixes of the next round. */
export function nextRound(train: TrainContext): number[] {
  const { links, policy } = train;
  if (baseIsRed(train)) return [links.length];
  const red = shortestRed(train);
  if (needsSecondRun(train)) return policy.slots > 1 && !baseIsCleared(train) ? [0, 1] : [1];
  if (red === 1 || links.length === 0) return [0];
  const lengths = planRound({ ...policy, cars: links.length, red: red || null });
  const hasSlotForBase = red > 0 && lengths.length < policy.slots && !baseIsCleared(train);
  return hasSlotForBase ? [0, ...lengths] : lengths;
}
