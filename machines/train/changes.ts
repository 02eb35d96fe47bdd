import { assertEvent } from "xstate";
import { pauseMs } from "../back-off.ts";
import {
  commitAt,
  confirmedDrops,
  isRed,
  longestGreen,
  nextRepair,
  nextRound,
  ticketsOf,
  unapprovedGreens,
  verdictAt,
} from "./evidence.ts";
import { answeredCheck, type Moment } from "./guards.ts";
import { noPauses, pauses, pausesAfterWriting } from "./patience.ts";
import { blameText, noVerdictHold, redBaseHold } from "./texts.ts";
import type { DeployStep, Drop, RunningCheck, Setback, Ticket, TrainContext, TrainEffect, Verdict } from "./types.ts";

/** What an action does: the fields that it assigns, and the effects that it appends. */
export type Change = Partial<TrainContext> & { effects?: TrainEffect[] };

const lookIn = (ms: number): TrainEffect[] => [{ type: "timer.set", name: "look", ms, event: { type: "look" } }];

const pauseFor = (setback: Setback, { pauses: taken }: TrainContext): Change => ({
  pauses: { ...taken, [setback]: taken[setback] + 1 },
  effects: lookIn(pauseMs(pauses, taken[setback])),
});

const without = (cars: readonly Ticket[], gone: readonly string[]): Ticket[] =>
  cars.filter(({ id }) => !gone.includes(id));
const among = (cars: readonly Ticket[], ids: readonly string[]): Ticket[] => cars.filter(({ id }) => ids.includes(id));
const branches = (cars: readonly Ticket[]): string[] => cars.map(({ branch }) => branch);

const acquitted = (cars: readonly Ticket[]): Ticket[] => cars.map(({ accusation: _, ...car }) => car);

function chargeOfFirst(train: TrainContext): { round: number; drop: Drop } {
  const verdict = verdictAt(train, 1) as Verdict;
  return { round: verdict.round, drop: { cause: "check", reason: blameText(train, verdict), log: verdict.log } };
}

const keepVerdicts = ({ verdicts }: TrainContext, keep: (commit: string, verdict: Verdict) => boolean): Change => ({
  verdicts: Object.fromEntries(Object.entries(verdicts).filter((entry) => keep(...entry))),
});

function dropCars({ cars, dropped }: TrainContext, drops: readonly { car: string; drop: Drop }[]): Change {
  const ids = drops.map(({ car }) => car);
  return {
    cars: without(cars, ids),
    dropped: [...dropped, ...branches(among(cars, ids))],
    ...(drops.length > 0 && { pauses: noPauses }),
    effects: drops.map((drop) => ({ type: "car.drop", ...drop })),
  };
}

function startJob({ turn }: TrainContext, type: "cars.review" | "chain.build" | "base.land" | "base.look"): Change {
  return { turn: turn + 1, effects: [{ type, turn: turn + 1 }] };
}

function startDeployStep({ turn }: TrainContext, step: DeployStep): Change {
  return { turn: turn + 1, effects: [{ type: "deploy.step", turn: turn + 1, step }] };
}

function runAgain(moment: Moment, count: "cuts" | "failures"): Change {
  const { turn, running } = moment.context;
  const last = answeredCheck(moment) as RunningCheck;
  const check = { ...last, [count]: last[count] + 1 };
  return {
    running: running.map((other) => (other === last ? check : other)),
    effects: [{ type: "check.run", turn, check }],
  };
}

export const trainChanges = {
  noteLineUp({ event }: Moment): Change {
    assertEvent(event, "lineUp");
    return { waiting: event.waiting, trackFree: event.facts.trackFree, parent: event.facts.parent };
  },
  armDeparture({ event }: Moment): Change {
    assertEvent(event, "lineUp");
    return { effects: [{ type: "timer.set", name: "depart", ms: event.facts.dueInMs, event: { type: "waited" } }] };
  },
  couple({ context, event }: Moment): Change {
    assertEvent(event, "coupled");
    return { cars: [...context.cars, ...event.facts.cars] };
  },
  uncouple({ context, event }: Moment): Change {
    assertEvent(event, "uncouple");
    return { cars: without(context.cars, [event.car]) };
  },
  startReviews: ({ context }: Moment): Change => startJob(context, "cars.review"),
  noteReviewed({ context, event }: Moment): Change {
    assertEvent(event, "reviewed");
    return { cars: context.cars.map((car) => (car.id === event.car ? { ...car, needsReview: false } : car)) };
  },

  buildChain: ({ context }: Moment): Change => ({
    ...startJob(context, "chain.build"),
    repair: context.cars.some(({ id }) => id === context.repair) ? context.repair : null,
    running: [],
    landing: null,
    inDoubt: false,
    looks: 0,
  }),
  noteChain({ context, event }: Moment): Change {
    assertEvent(event, "built");
    const { base, links, policy, mark, contained } = event.facts;
    const sameRules = policy.fingerprint === context.policy.fingerprint;
    const sameGround = sameRules && base === context.base;
    const commits = new Set([base, ...links.map(({ commit }) => commit)]);
    return {
      ...keepVerdicts(context, (commit) => sameRules && commits.has(commit)),
      ...(!sameGround && { noRepair: [] }),
      base,
      links,
      policy,
      mark,
      cars: without(sameGround ? context.cars : acquitted(context.cars), contained),
      landed: [...context.landed, ...branches(among(context.cars, contained))],
      effects: contained.map((car) => ({ type: "car.land", car, commit: base })),
    };
  },
  dropConflicts({ context, event }: Moment): Change {
    assertEvent(event, "built");
    return dropCars(
      context,
      event.facts.conflicts.map(({ car, reason }) => ({ car, drop: { cause: "conflict", reason } })),
    );
  },

  startRound({ context }: Moment): Change {
    const turn = context.turn + 1;
    const running = nextRound(context).map((length, slot) => ({
      slot,
      length,
      commit: commitAt(context, length),
      cuts: 0,
      failures: 0,
    }));
    const effects = running.map((check): TrainEffect => ({ type: "check.run", turn, check }));
    return { turn, round: context.round + 1, running, effects };
  },
  runOnceMore: (moment: Moment): Change => runAgain(moment, "cuts"),
  retryCheck: (moment: Moment): Change => runAgain(moment, "failures"),
  noteVerdict(moment: Moment): Change {
    const { context, event } = moment;
    assertEvent(event, "checked");
    const { outcome, detail, log, setback } = event;
    const check = answeredCheck(moment) as RunningCheck;
    const earlier = context.verdicts[check.commit];
    const failedBefore = isRed(earlier) ? earlier : undefined;
    const runs = (failedBefore?.runs ?? 0) + check.failures + 1;
    // A failure that repeats dates from its first run, so that a pass since then still counts against the car.
    const round = failedBefore?.outcome === outcome ? failedBefore.round : context.round;
    return {
      running: context.running.filter((other) => other !== check),
      verdicts: { ...context.verdicts, [check.commit]: { outcome, detail, log, setback, round, runs } },
      effects: outcome === "passed" && runs > 1 ? [{ type: "check.flaked" }] : [],
      // A search for a repair would sit out one timeout per car before the boss hears of it.
      ...(outcome === "timedOut" && check.length === 0 && { noRepair: context.cars.map(({ id }) => id) }),
    };
  },
  dropFirstCar({ context }: Moment): Change {
    const { drop } = chargeOfFirst(context);
    return dropCars(
      context,
      ticketsOf(context, 1).map(({ id }) => ({ car: id, drop })),
    );
  },
  accuseFirstCar({ context }: Moment): Change {
    const [first] = ticketsOf(context, 1);
    return { cars: context.cars.map((car) => (car === first ? { ...car, accusation: chargeOfFirst(context) } : car)) };
  },
  dropAccused: ({ context }: Moment): Change => dropCars(context, confirmedDrops(context)),
  acquit: ({ context }: Moment): Change => ({ cars: acquitted(context.cars) }),
  askBossAboutRules({ context }: Moment): Change {
    const ids = unapprovedGreens(context);
    return { cars: without(context.cars, ids), effects: ids.map((car) => ({ type: "car.askBoss", car })) };
  },
  ruleOutRepair({ context }: Moment): Change {
    const first = verdictAt(context, 1) && context.links[0]?.car;
    const tried = [context.repair, first].filter((car) => typeof car === "string");
    return { repair: null, noRepair: [...new Set([...context.noRepair, ...tried])] };
  },
  chooseRepair: ({ context }: Moment): Change => ({ repair: nextRepair(context)?.id ?? null }),

  chooseLanding({ context }: Moment): Change {
    const length = longestGreen(context);
    const cars = ticketsOf(context, length).map(({ id }) => id);
    return { landing: { from: context.base, commit: commitAt(context, length), cars }, repair: null };
  },
  moveBase: ({ context }: Moment): Change => startJob(context, "base.land"),
  noteLanded({ context: { cars, landing, landed, span, policy, base }, event }: Moment): Change {
    assertEvent(event, "landed");
    const arrived = among(cars, landing?.cars ?? []);
    const rest = without(cars, landing?.cars ?? []);
    // A train has one pull request, so the cars behind take the next train.
    const leaving = policy.pullRequest ? rest : [];
    return {
      cars: policy.pullRequest ? [] : rest,
      landing: landing && { ...landing, cars: [] },
      landed: [...landed, ...branches(arrived)],
      span: { from: span?.from ?? base, to: event.tip },
      pauses: noPauses,
      inDoubt: false,
      effects: [
        ...arrived.map(({ id }): TrainEffect => ({ type: "car.land", car: id, commit: event.tip })),
        ...leaving.map(({ id }): TrainEffect => ({ type: "car.alight", car: id })),
      ],
    };
  },
  notePullRequest: ({ event }: Moment): Change => (event.type === "proposed" ? { pullRequest: event.url } : {}),
  /** It may have been a flake. The next train's pull request has the hosted checks run anew. */
  grantSecondRide: ({ context: { cars, landing } }: Moment): Change => ({
    cars: [],
    effects: cars.map(({ id }) => ({
      type: "car.alight",
      car: id,
      ...(landing?.cars.includes(id) && { company: 1, failedHosted: true }),
    })),
  }),
  /** A hosted failure does not say whose it is, so several cars ride again in halves. */
  sendCarsBack({ context, event }: Moment): Change {
    assertEvent(event, "hostRefused");
    const proposed = context.landing?.cars ?? [];
    const isBlamed = proposed.length === 1 || event.drop.cause !== "hosted-check";
    const drops = isBlamed ? proposed.map((car) => ({ car, drop: event.drop })) : [];
    const company = Math.ceil(proposed.length / 2);
    const alightings = without(context.cars, isBlamed ? proposed : []).map(
      ({ id }): TrainEffect => ({ type: "car.alight", car: id, ...(proposed.includes(id) && { company }) }),
    );
    const { dropped, effects = [] } = dropCars(context, drops);
    return { cars: [], dropped, effects: [...effects, ...alightings] };
  },

  noteObstacle({ event }: Moment): Change {
    assertEvent(event, ["obstructed", "landed"]);
    const text = event.type === "landed" ? `the cars are on the remote, but ${event.obstacle}` : event.reason;
    return { hold: { cause: "obstructed", text }, inDoubt: event.type === "obstructed" && event.inDoubt };
  },
  noteDoubt: ({ event }: Moment): Change => ({ inDoubt: event.type === "hostPending" && event.inDoubt }),
  noteHold({ context, event }: Moment): Change {
    assertEvent(event, ["stuck", "job.failed"]);
    if (event.type === "job.failed") return { hold: { cause: "mishap", text: event.reason }, looks: 0 };
    return { hold: event.hold, mark: event.mark ?? context.mark, looks: 0, inDoubt: false };
  },
  noteRedBase: ({ context }: Moment): Change => ({ hold: redBaseHold(context) }),
  noteNoVerdict: ({ context }: Moment): Change => ({ hold: noVerdictHold(context) }),
  clearHold: (): Change => ({ hold: null }),
  armLook: ({ context, event }: Moment): Change => ({
    looks: context.looks + 1,
    effects: lookIn(pauseMs("hasWritten" in event && event.hasWritten ? pausesAfterWriting : pauses, context.looks)),
  }),
  pauseForSpace: ({ context }: Moment): Change => pauseFor("full-disk", context),
  pauseAfterMishap: ({ context }: Moment): Change => pauseFor("mishap", context),
  lookAtBase: ({ context }: Moment): Change => startJob(context, "base.look"),
  forgetFailures: ({ context }: Moment): Change => ({
    ...keepVerdicts(context, (_, { outcome }) => outcome === "passed"),
    links: context.links.slice(0, longestGreen(context)),
    noRepair: [],
  }),
  returnCars({ context }: Moment): Change {
    const doubt = context.inDoubt ? ` Look at ${context.policy.base}: an attempt to land had no known outcome.` : "";
    const drop: Drop = { cause: "returned", reason: `the boss cancelled ${context.name}.${doubt}`, byBoss: !doubt };
    return dropCars(
      context,
      context.cars.map(({ id }) => ({ car: id, drop })),
    );
  },

  runDeploy: ({ context }: Moment): Change => ({ ...startDeployStep(context, "run"), hold: null }),
  runVerify: ({ context }: Moment): Change => ({ ...startDeployStep(context, "verify"), hold: null }),
  runRollback: ({ context }: Moment): Change => startDeployStep(context, "rollback"),
  noteStep({ context: { hold }, event }: Moment): Change {
    assertEvent(event, ["stepEnded", "stepLost"]);
    const text = event.detail;
    return { hold: { cause: "deploy", text: hold ? `${hold.text.slice(0, 1000)} ${text}` : text } };
  },
};
