import {
  accusedOf,
  baseIsCleared,
  baseIsRed,
  confirmedDrops,
  longestGreen,
  mayAccuseFirst,
  needsSecondRun,
  nextRepair,
  shortestRed,
  unapprovedGreens,
  verdictAt,
  withoutVerdict,
} from "./evidence.ts";
import { pausesFor } from "./patience.ts";
import type { RunningCheck, Setback, TrainContext, TrainEvent } from "./types.ts";

export interface Moment {
  context: TrainContext;
  event: TrainEvent;
}

const isThisTurn = ({ context, event }: Moment): boolean => "turn" in event && event.turn === context.turn;

/** The running check that a `checked` event answers. */
export const answeredCheck = ({ context, event }: Moment): RunningCheck | undefined =>
  event.type === "checked" && event.turn === context.turn
    ? context.running.find(({ slot }) => slot === event.slot)
    : undefined;

const outcomeOf = ({ event }: Moment): string | null => (event.type === "checked" ? event.outcome : null);
const setbackOf = ({ event }: Moment): Setback | undefined => (event.type === "checked" ? event.setback : undefined);
const lineUpOf = ({ event }: Moment): Extract<TrainEvent, { type: "lineUp" }>["facts"] | null =>
  event.type === "lineUp" ? event.facts : null;
const stepEnded = (moment: Moment, ok: boolean): boolean =>
  isThisTurn(moment) && moment.event.type === "stepEnded" && moment.event.ok === ok;
const isLanding = ({ context, event }: Moment): boolean =>
  event.type === "uncouple" && Boolean(context.landing?.cars.includes(event.car));
const isFull = (moment: Moment): boolean => Boolean(lineUpOf(moment)?.full);
const isOverdue = (moment: Moment): boolean => lineUpOf(moment)?.dueInMs === 0;
const hasPausesLeft = ({ context: { hold, pauses } }: Moment, setback: Setback): boolean =>
  hold?.cause === setback && pauses[setback] < pausesFor[setback];

export const trainGuards = {
  nobodyWaits: ({ context, event }: Moment): boolean => (event.type === "lineUp" ? event : context).waiting === 0,
  fullAndTrackFree: (moment: Moment): boolean => isFull(moment) && Boolean(lineUpOf(moment)?.trackFree),
  overdueAndTrackFree: (moment: Moment): boolean => isOverdue(moment) && Boolean(lineUpOf(moment)?.trackFree),
  fullOrOverdue: (moment: Moment): boolean => isFull(moment) || isOverdue(moment),
  trackIsFree: ({ context }: Moment): boolean => context.trackFree,

  isThisTurn,
  isAboard: ({ context, event }: Moment): boolean => "car" in event && context.cars.some(({ id }) => id === event.car),
  allCarsDecided: ({ context }: Moment): boolean => context.cars.length === 0,
  doneAndDeploys: ({ context: { cars, span, policy } }: Moment): boolean =>
    cars.length === 0 && span !== null && policy.deploy !== null,
  someCarNeedsReview: ({ context }: Moment): boolean => context.cars.some(({ needsReview }) => needsReview),
  allCarsReviewed: ({ context }: Moment): boolean => !context.cars.some(({ needsReview }) => needsReview),

  cutShortOnce: (moment: Moment): boolean =>
    outcomeOf(moment) === "cutShort" && !setbackOf(moment) && answeredCheck(moment)?.cuts === 0,
  failedWithRetriesLeft(moment: Moment): boolean {
    const check = answeredCheck(moment);
    return check !== undefined && outcomeOf(moment) === "failed" && check.failures < moment.context.policy.retries;
  },
  endsTheRound: (moment: Moment): boolean => Boolean(answeredCheck(moment)) && moment.context.running.length === 1,
  isRunningCheck: (moment: Moment): boolean => Boolean(answeredCheck(moment)),

  nothingIsMerged: ({ context }: Moment): boolean => context.links.length === 0 && accusedOf(context).length === 0,
  aLaterCheckPassed: ({ context }: Moment): boolean => confirmedDrops(context).length > 0,
  baseFailsLikeTheAccused: ({ context }: Moment): boolean => baseIsRed(context) && accusedOf(context).length > 0,
  aCheckHasNoVerdict: ({ context }: Moment): boolean => withoutVerdict(context) >= 0,
  greenCarChangesRules: ({ context }: Moment): boolean => unapprovedGreens(context).length > 0,
  aPrefixPassed: ({ context }: Moment): boolean => longestGreen(context) > 0,
  chainMayRepairBase: ({ context }: Moment): boolean =>
    baseIsRed(context) && nextRepair(context) !== undefined && !verdictAt(context, context.links.length),
  aCarMayRepairBase: ({ context }: Moment): boolean => baseIsRed(context) && nextRepair(context) !== undefined,
  baseIsRed: ({ context }: Moment): boolean => baseIsRed(context),
  firstCarFailedOnlyOnce: ({ context }: Moment): boolean => needsSecondRun(context),
  firstCarFailsOnGreenBase: ({ context }: Moment): boolean => shortestRed(context) === 1 && baseIsCleared(context),
  firstCarFailsOnOlderGreen: ({ context }: Moment): boolean => mayAccuseFirst(context),

  carIsLanding: isLanding,
  carMayHaveLanded: (moment: Moment): boolean => isLanding(moment) && moment.context.inDoubt,
  loneCarFailedHostedOnlyOnce(moment: Moment): boolean {
    const { context, event } = moment;
    const [car, ...others] = context.cars.filter(({ id }) => context.landing?.cars.includes(id));
    const isHostedFailure = isThisTurn(moment) && event.type === "hostRefused" && event.drop.cause === "hosted-check";
    return isHostedFailure && car !== undefined && others.length === 0 && !car.failedHosted;
  },
  localBaseLags: (moment: Moment): boolean =>
    isThisTurn(moment) && moment.event.type === "landed" && moment.event.obstacle !== null,
  diskIsFullAndPausesLeft: (moment: Moment): boolean => hasPausesLeft(moment, "full-disk"),
  mishapAndPausesLeft: (moment: Moment): boolean => hasPausesLeft(moment, "mishap"),
  baseRulesOrSpaceChanged: (moment: Moment): boolean =>
    isThisTurn(moment) && moment.event.type === "looked" && moment.event.mark !== moment.context.mark,

  deployIsAutomatic: ({ context }: Moment): boolean => context.policy.deploy?.approve === false,
  stepSucceeded: (moment: Moment): boolean => stepEnded(moment, true),
  succeededAndVerifies: (moment: Moment): boolean =>
    stepEnded(moment, true) && Boolean(moment.context.policy.deploy?.verify),
  failedAndRollsBack: (moment: Moment): boolean =>
    stepEnded(moment, false) && Boolean(moment.context.policy.deploy?.rollback),
  hasVerify: ({ context }: Moment): boolean => Boolean(context.policy.deploy?.verify),
  hasRollback: ({ context }: Moment): boolean => Boolean(context.policy.deploy?.rollback),
};
