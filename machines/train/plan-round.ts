export interface Situation {
  cars: number;
  /** The shortest prefix known to fail, if any. At least 2: a failing first car needs no search. */
  red: number | null;
  slots: number;
  failureRate: number;
}

/** The least expected rounds, and the prefix lengths to check for that. */
interface Plan {
  cost: number;
  cut: number;
  rest: Plan | null;
}

/** Cars further back than this change next to nothing about the next round, and planning is cubic. */
const horizon = 100;
const done: Plan = { cost: 0, cut: 0, rest: null };

/**
 * The prefixes to check next, as lengths in ascending order, chosen to decide all cars in the fewest rounds.
 *
 * A round's checks cut the queue into segments, and reveal which one holds the first bad car. All before that
 * segment lands. Costs are rounds times their probability, so the costs of segments add up, and a dynamic
 * programme over (cars left, length of the red prefix, checks left in this round) finds the optimum.
 */
export function planRound({ cars, red, slots, failureRate }: Situation): number[] {
  const size = Math.min(cars, horizon);
  const allGood = Array.from({ length: size + 1 }, (_, count) => (1 - failureRate) ** count);
  const chanceGood = (count: number): number => allGood[count] ?? 0;
  const plans = new Map<number, Plan>();

  /** What is still to pay if the first bad one of `left` cars is among the first `within`. */
  function search(left: number, within: number): number {
    if (within === 1) return failureRate * unsearched(left - 1);
    return 1 - chanceGood(within) + cuts(left, within, slots).cost;
  }

  /** What is still to pay for cars of which nothing is known. */
  const unsearched = (left: number): number => (left === 0 ? 0 : 1 + cuts(left, 0, slots).cost);

  /** The best use of at least one of `checks`. `within` is 0 where no prefix is known to be red. */
  function cuts(left: number, within: number, checks: number): Plan {
    const key = (left * (horizon + 1) + within) * (slots + 1) + checks;
    let best = plans.get(key);
    if (best) return best;
    best = { ...done, cost: Number.POSITIVE_INFINITY };
    for (let cut = 1; cut <= (within ? within - 1 : left); cut++) {
      const rest = beyond(left - cut, within && within - cut, checks - 1);
      const cost = search(left, cut) + chanceGood(cut) * rest.cost;
      if (cost < best.cost) best = { cost, cut, rest };
    }
    plans.set(key, best);
    return best;
  }

  function beyond(left: number, within: number, checks: number): Plan {
    if (left === 0) return done;
    if (checks > 0 && within !== 1) return cuts(left, within, checks);
    return { cost: within ? search(left, within) : unsearched(left), cut: 0, rest: null };
  }

  const lengths: number[] = [];
  for (let plan: Plan | null = cuts(size, red && red <= size ? red : 0, slots); plan?.cut; plan = plan.rest) {
    lengths.push((lengths.at(-1) ?? 0) + plan.cut);
  }
  return lengths;
}
