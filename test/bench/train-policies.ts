/** Ways to decide a queue of cars, given which are bad. Each returns its rounds of checks. */
import { LiveMachine } from "../../actors/runtime/live-machine.ts";
import { failureRateOf, learn } from "../../machines/train/failure-rate.ts";
import { trainMachine } from "../../machines/train/machine.ts";

export const serial = (bad) => bad.length;

/** Checks a batch; if it fails, each half in turn. */
export function bors(bad) {
  if (bad.length === 1 || !bad.includes(true)) return 1;
  const half = Math.ceil(bad.length / 2);
  return 1 + bors(bad.slice(0, half)) + bors(bad.slice(half));
}

/** Checks the first four prefixes side by side. Those behind a failure start again. */
export function zuul(bad) {
  if (bad.length === 0) return 0;
  return 1 + zuul(bad.slice(bad.slice(0, 4).indexOf(true) + 1 || 4));
}

/** The train's own chart, with its jobs answered from `bad`. Checks of the base count as rounds too. */
export function ours(bad, { slots, record }) {
  const train = new LiveMachine(trainMachine, { input: { name: "t", repository: "r", workspace: "w", parent: null } });
  const ticket = (id) => ({ id, branch: id, after: [], alone: false, approved: false, needsReview: false });
  const decided = [];
  let [base, context, learnt] = ["", null, record];
  const decide = (car, failed) => {
    decided[car] = failed;
    learnt = learn(learnt, failed);
  };
  const answers = {
    "cars.couple": () => ({ type: "coupled", facts: { cars: bad.map((_, car) => ticket(String(car))) } }),
    "chain.build"({ turn }) {
      let tip = base;
      const links = context.cars.map(({ id: car }) => {
        const parent = tip;
        tip = `${parent}${bad[car] ? "!" : "."}${car}`;
        return { car, parent, commit: tip, changesRules: false };
      });
      const policy = { ...context.policy, slots, failureRate: failureRateOf(learnt) };
      return { type: "built", turn, facts: { base, links, policy, mark: "", conflicts: [], contained: [] } };
    },
    "check.run": ({ turn, check: { slot, commit } }) => ({
      type: "checked",
      turn,
      slot,
      outcome: commit.includes("!") ? "failed" : "passed",
    }),
    "base.land"({ turn }) {
      base = context.landing.commit;
      return { type: "landed", turn, tip: base, obstacle: null };
    },
    "car.land": ({ car }) => decide(car, false),
    "car.drop": ({ car }) => decide(car, true),
  };
  const events = [{ type: "lineUp", waiting: bad.length, facts: { full: true, trackFree: true } }];
  for (const event of events) {
    const decision = train.decide(event);
    context = decision.context;
    events.push(...decision.effects.flatMap((effect) => answers[effect.type]?.(effect) ?? []));
  }
  if (String(decided) !== String(bad)) throw new Error(`the train decided ${decided} for ${bad}`);
  return context.round;
}
