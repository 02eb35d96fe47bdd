import { learn, noRecord } from "../../machines/train/failure-rate.ts";
import { seeded } from "../train/seeded.ts";
import { bors, ours, serial, zuul } from "./train-policies.ts";

const [queues, cars, earlierQueues] = [1000, 32, 10];
const targets = [
  { rate: 0, 1: 1.2, 4: 1 },
  { rate: 0.03, 1: 7, 4: 3.6 },
  { rate: 0.1, 1: 16, 4: 8.2 },
  { rate: 0.2, 1: 25, 4: 11.3 },
];

export default function bench() {
  return targets.flatMap(({ rate, ...target }) => {
    const random = seeded(1);
    const draw = (length) => Array.from({ length }, () => random() < rate);
    const trials = Array.from({ length: queues }, () => ({
      record: draw(earlierQueues * cars).reduce(learn, noRecord),
      bad: draw(cars),
    }));
    const mean = (policy, slots) =>
      trials.reduce((sum, { bad, record }) => sum + policy(bad, { slots, record }), 0) / queues;
    const baseline = `one at a time ${mean(serial)}, bors ${mean(bors).toFixed(1)}, Zuul ${mean(zuul).toFixed(1)}`;
    return [1, 4].map((slots) => {
      const rounds = mean(ours, slots);
      const what = `Rounds of checks for ${cars} cars, ${rate * 100}% bad, ${slots} slot${slots > 1 ? "s" : ""}`;
      return { what, baseline, ours: rounds.toFixed(2), target: `≤ ${target[slots]}`, met: rounds <= target[slots] };
    });
  });
}
