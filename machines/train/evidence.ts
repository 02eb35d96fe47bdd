import { planRound } from "./plan-round.ts";
import type { Ticket, TrainContext, Verdict } from "./types.ts";

/** What the verdicts so far prove. A prefix is named by its length; that of length 0 is the base alone. */

/** More failures in a row than the project's record explains cast doubt on the computer: the base is checked again. */
const dropsOnOneGreen = ({ policy }: TrainContext): number => (policy.failureRate < 0.05 ? 1 : 2);

export const commitAt = ({ base, links }: TrainContext, length: number): string => links[length - 1]?.commit ?? base;

export const verdictAt = (train: TrainContext, length: number): Verdict | undefined =>
  train.verdicts[commitAt(train, length)];

const isRed = (verdict: Verdict | undefined): boolean => verdict !== undefined && verdict.outcome !== "passed";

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

/**
 * Whether the base is known to pass, so that a red prefix is the fault of its cars. A plain failure is believed
 * against any green of this train. A timeout or a failed set-up is as likely the network's, and needs a newer one.
 */
export function baseIsCleared(train: TrainContext): boolean {
  const [base, red] = [verdictAt(train, 0), verdictAt(train, shortestRed(train))];
  if (base?.outcome !== "passed" || !red) return false;
  return base.round >= red.round || (red.outcome === "failed" && train.dropsSinceGreen < dropsOnOneGreen(train));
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
  if (red === 1) return [0];
  const lengths = planRound({ ...policy, cars: links.length, red: red || null });
  const hasSlotForBase = red > 0 && lengths.length < policy.slots && !baseIsCleared(train);
  return hasSlotForBase ? [0, ...lengths] : lengths;
}
