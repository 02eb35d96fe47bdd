import { emit, enqueueActions, setup } from "xstate";
import { refuse } from "../refusal.ts";
import { type Change, trainChanges } from "./changes.ts";
import { type Moment, trainGuards } from "./guards.ts";
import { noPauses } from "./patience.ts";
import type { TrainContext, TrainEffect, TrainEvent, TrainInput } from "./types.ts";

const reviewMs = 30 * 60_000;

type Action = ReturnType<
  typeof enqueueActions<TrainContext, TrainEvent, undefined, TrainEvent, never, never, never, never, TrainEffect>
>;

const asAction = (change: (moment: Moment) => Change): Action =>
  enqueueActions(({ context, event, enqueue }) => {
    const { effects = [], ...fields } = change({ context, event });
    enqueue.assign(fields);
    for (const effect of effects) enqueue.emit(effect);
  });

const changeActions = Object.fromEntries(
  Object.entries(trainChanges).map(([name, change]) => [name, asAction(change)]),
) as Record<keyof typeof trainChanges, Action>;

const regroup = "#train.departed.regrouping";
const failedStep = { guard: "isThisTurn", target: "unsettled", actions: "noteStep" } as const;
const rollBackIfPossible = { guard: "failedAndRollsBack", target: "rollingBack", actions: "noteStep" } as const;
const deployed = { guard: "stepSucceeded", target: "#train.ended.deployed" } as const;
const stayIfLanding = { guard: "carIsLanding", actions: refuse("landing") } as const;
const cancel = { target: regroup, actions: "returnCars" } as const;
const tryAgain = { target: regroup, actions: ["forgetFailures", "acquit"] } as const;
const pause = {
  tags: "paused",
  exit: "clearLook",
  on: { look: tryAgain, retry: tryAgain, cancel },
} as const;

const initialContext = (input: TrainInput): TrainContext => ({
  ...input,
  waiting: 0,
  trackFree: false,
  turn: 0,
  cars: [],
  policy: { base: "", fingerprint: "", slots: 1, retries: 0, failureRate: 0, pullRequest: false, deploy: null },
  base: "",
  mark: "",
  links: [],
  verdicts: {},
  round: 0,
  running: [],
  repair: null,
  noRepair: [],
  landing: null,
  inDoubt: false,
  pullRequest: null,
  hold: null,
  looks: 0,
  pauses: noPauses,
  landed: [],
  dropped: [],
  span: null,
});

/**
 * Tags: `onTrack` keeps the next train waiting; `stalled` cannot move by itself; `paused` tries again by itself;
 * `moving` may be moving the base.
 */
export const trainMachine = setup({
  types: {} as { context: TrainContext; events: TrainEvent; emitted: TrainEffect; input: TrainInput },
  guards: trainGuards,
  actions: {
    ...changeActions,
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    callAllCars: emit({ type: "line.call" }),
    takeCarsAboard: emit({ type: "cars.couple" }),
    endReviews: emit({ type: "reviews.end" }),
    clearUp: emit({ type: "train.clear" }),
    clearDeparture: emit({ type: "timer.clear", name: "depart" }),
    clearLook: emit({ type: "timer.clear", name: "look" }),
    armReviewTimer: emit({ type: "timer.set", name: "review", ms: reviewMs, event: { type: "reviewTimedOut" } }),
    clearReviewTimer: emit({ type: "timer.clear", name: "review" }),
  },
}).createMachine({
  id: "train",
  context: ({ input }) => initialContext(input),
  initial: "boarding",
  states: {
    boarding: {
      initial: "empty",
      on: {
        lineUp: [
          { guard: "nobodyWaits", target: ".empty", actions: "noteLineUp" },
          { guard: "fullAndTrackFree", target: "departed", actions: "noteLineUp" },
          { guard: "overdueAndTrackFree", target: "departed", actions: "noteLineUp" },
          { guard: "fullOrOverdue", target: ".due", actions: "noteLineUp" },
          { target: ".gathering", actions: "noteLineUp" },
        ],
        depart: [
          { guard: "nobodyWaits", actions: refuse("no-cars") },
          { guard: "trackIsFree", target: "departed", actions: "callAllCars" },
          { target: ".due", actions: "callAllCars" },
        ],
      },
      states: {
        empty: { tags: "stalled" },
        gathering: {
          description: "Waits for more cars, until its oldest has waited long enough.",
          entry: "armDeparture",
          exit: "clearDeparture",
          on: { waited: [{ guard: "trackIsFree", target: "#train.departed" }, { target: "due" }] },
        },
        due: { description: "Leaves as soon as the train ahead is through." },
      },
    },
    departed: {
      tags: "onTrack",
      initial: "coupling",
      on: {
        uncouple: { guard: "isAboard", target: ".regrouping", actions: "uncouple" },
        stuck: { guard: "isThisTurn", target: ".held", actions: "noteHold" },
        "job.failed": { target: ".held", actions: "noteHold" },
        proposed: { actions: "notePullRequest" },
      },
      states: {
        coupling: { entry: "takeCarsAboard", on: { coupled: { target: "regrouping", actions: "couple" } } },
        regrouping: {
          always: [
            { guard: "doneAndDeploys", target: "#train.deploying" },
            { guard: "allCarsDecided", target: "#train.ended.arrived" },
            { guard: "someCarNeedsReview", target: "reviewing" },
            { target: "building" },
          ],
        },
        reviewing: {
          description: "A fresh reviewer reads each car. It can veto, but passes nothing.",
          entry: ["startReviews", "armReviewTimer"],
          exit: ["endReviews", "clearReviewTimer"],
          always: { guard: "allCarsReviewed", target: "regrouping" },
          on: {
            reviewed: { actions: "noteReviewed" },
            uncouple: { guard: "isAboard", actions: "uncouple" },
            reviewTimedOut: { actions: "endReviews" },
          },
        },
        building: {
          description: "Merges the cars onto the base, one after the other, in nobody's checkout.",
          entry: "buildChain",
          on: { built: { guard: "isThisTurn", target: "judging", actions: ["noteChain", "dropConflicts"] } },
        },
        judging: {
          always: [
            { guard: "aLaterCheckPassed", actions: "dropAccused" },
            { guard: "nothingIsMerged", target: "regrouping" },
            { guard: "aCheckHasNoVerdict", target: "held", actions: "noteNoVerdict" },
            { guard: "greenCarChangesRules", target: "regrouping", actions: "askBossAboutRules" },
            { guard: "aPrefixPassed", target: "landing", actions: "chooseLanding" },
            { guard: "baseFailsLikeTheAccused", target: "regrouping", actions: "acquit" },
            { guard: "chainMayRepairBase", target: "checking" },
            { guard: "baseIsRed", target: "seekingRepair", actions: "ruleOutRepair" },
            { guard: "firstCarFailedOnlyOnce", target: "checking" },
            { guard: "firstCarFailsOnGreenBase", target: "regrouping", actions: "dropFirstCar" },
            { guard: "firstCarFailsOnOlderGreen", target: "regrouping", actions: "accuseFirstCar" },
            { target: "checking" },
          ],
        },
        seekingRepair: {
          always: [
            { guard: "aCarMayRepairBase", target: "building", actions: "chooseRepair" },
            { target: "held", actions: "noteRedBase" },
          ],
        },
        checking: {
          description: "One round: each slot checks one prefix of the chain.",
          entry: "startRound",
          on: {
            checked: [
              { guard: "cutShortOnce", actions: "runOnceMore" },
              { guard: "failedWithRetriesLeft", actions: "retryCheck" },
              { guard: "endsTheRound", target: "judging", actions: "noteVerdict" },
              { guard: "isRunningCheck", actions: "noteVerdict" },
            ],
          },
        },
        landing: {
          description: "Moves the base to the commit that passed, if the base is still where it was.",
          initial: "moving",
          on: {
            landed: [
              { guard: "localBaseLags", target: ".blocked", actions: ["noteLanded", "noteObstacle"] },
              { guard: "isThisTurn", target: "regrouping", actions: "noteLanded" },
            ],
            baseMoved: { guard: "isThisTurn", target: "regrouping" },
            obstructed: { guard: "isThisTurn", target: ".blocked", actions: "noteObstacle" },
            hostPending: { guard: "isThisTurn", target: ".awaitingHost", actions: "noteDoubt" },
            hostRefused: [
              { guard: "loneCarFailedHostedOnlyOnce", target: "regrouping", actions: "grantSecondRide" },
              { guard: "isThisTurn", target: "regrouping", actions: "sendCarsBack" },
            ],
            uncouple: [
              { guard: "carMayHaveLanded", actions: refuse("in-doubt") },
              { guard: "carIsLanding", target: "regrouping", actions: "uncouple" },
              { guard: "isAboard", actions: "uncouple" },
            ],
          },
          states: {
            moving: { tags: "moving", entry: "moveBase", on: { uncouple: stayIfLanding } },
            awaitingHost: {
              description: "The pull request's hosted checks are running.",
              entry: "armLook",
              exit: "clearLook",
              on: { look: "moving", cancel },
            },
            blocked: {
              description: "Something stands in the way. It keeps trying.",
              initial: "waiting",
              exit: "clearHold",
              on: {
                obstructed: { guard: "isThisTurn", target: ".waiting", actions: "noteObstacle" },
                landed: { guard: "localBaseLags", target: ".waiting", actions: ["noteLanded", "noteObstacle"] },
              },
              states: {
                waiting: {
                  tags: "stalled",
                  entry: "armLook",
                  exit: "clearLook",
                  on: { look: "trying", retry: "trying", cancel },
                },
                trying: { tags: "moving", entry: "moveBase", on: { uncouple: stayIfLanding } },
              },
            },
          },
        },
        awaitingSpace: {
          description: "The disk was full. It tries again after a pause, which grows, before it calls the boss.",
          entry: "pauseForSpace",
          ...pause,
        },
        pausing: {
          description: "Git or the computer failed. It tries a few more times before it calls the boss.",
          entry: "pauseAfterMishap",
          ...pause,
        },
        held: {
          description:
            "Blames nobody and lands nothing, until the boss acts, the base or the rules change, or a full disk has room.",
          initial: "waiting",
          exit: "clearHold",
          always: [
            { guard: "diskIsFullAndPausesLeft", target: "awaitingSpace" },
            { guard: "mishapAndPausesLeft", target: "pausing" },
          ],
          on: { retry: tryAgain, coupled: { target: "regrouping", actions: "couple" }, cancel },
          states: {
            waiting: { tags: "stalled", entry: "armLook", exit: "clearLook", on: { look: "looking" } },
            looking: {
              entry: "lookAtBase",
              on: {
                looked: [
                  { guard: "baseRulesOrSpaceChanged", ...tryAgain },
                  { guard: "isThisTurn", target: "waiting" },
                ],
              },
            },
          },
        },
      },
    },
    deploying: {
      initial: "approval",
      states: {
        approval: {
          description: "Waits for the boss. Other trains run meanwhile.",
          tags: "stalled",
          always: { guard: "deployIsAutomatic", target: "running" },
          on: { deploy: "running", skip: "#train.ended.arrived", superseded: "#train.ended.arrived" },
        },
        running: {
          tags: "onTrack",
          entry: "runDeploy",
          on: {
            stepEnded: [
              { guard: "succeededAndVerifies", target: "verifying" },
              deployed,
              rollBackIfPossible,
              failedStep,
            ],
            stepLost: failedStep,
          },
        },
        verifying: {
          tags: "onTrack",
          entry: "runVerify",
          on: { stepEnded: [deployed, rollBackIfPossible, failedStep], stepLost: failedStep },
        },
        rollingBack: { tags: "onTrack", entry: "runRollback", on: { stepEnded: failedStep, stepLost: failedStep } },
        unsettled: {
          description: "The deploy failed, or its outcome is unknown. Nothing is repeated unasked.",
          tags: "stalled",
          on: {
            deploy: "running",
            verify: { guard: "hasVerify", target: "verifying" },
            rollBack: { guard: "hasRollback", target: "rollingBack" },
            skip: "#train.ended.arrived",
            superseded: "#train.ended.arrived",
          },
        },
      },
    },
    ended: { tags: "ended", initial: "arrived", entry: "clearUp", states: { arrived: {}, deployed: {} } },
  },
});
