import { LiveMachine } from "../../actors/runtime/live-machine.ts";
import { carsToMerge } from "../../machines/train/evidence.ts";
import { failureRateOf, learn } from "../../machines/train/failure-rate.ts";
import { trainMachine } from "../../machines/train/machine.ts";

/**
 * The train's own chart, with its jobs answered from `bad`. From round `breaksAt` on every check fails, and so does
 * the check with the number `flake`.
 */
export function simulateTrain(bad, { slots, record, breaksAt = Infinity, flake }) {
  const train = new LiveMachine(trainMachine, { input: { name: "t", repository: "r", workspace: "w", parent: null } });
  const ticket = (id) => ({ id, branch: id, after: [], alone: false, approved: false, needsReview: false });
  const [decided, reasons] = [[], []];
  let [base, context, learnt, checks] = ["", null, record, 0];
  const decide = (car, failed) => {
    decided[car] = failed;
    learnt = learn(learnt, failed);
  };
  const answers = {
    "cars.couple": () => ({ type: "coupled", facts: { cars: bad.map((_, car) => ticket(String(car))) } }),
    "chain.build"({ turn }) {
      let tip = base;
      const links = carsToMerge(context).map(({ id: car }) => {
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
      outcome: checks++ === flake || commit.includes("!") || context.round >= breaksAt ? "failed" : "passed",
    }),
    "base.land"({ turn }) {
      base = context.landing.commit;
      return { type: "landed", turn, tip: base, obstacle: null };
    },
    "car.land": ({ car }) => decide(car, false),
    "car.drop"({ car, drop }) {
      reasons.push(drop.reason);
      decide(car, true);
    },
  };
  const events = [{ type: "lineUp", waiting: bad.length, facts: { full: true, trackFree: true } }];
  for (const event of events) {
    const decision = train.decide(event);
    context = decision.context;
    events.push(...decision.effects.flatMap((effect) => answers[effect.type]?.(effect) ?? []));
  }
  return { decided, context, checks, reasons };
}
