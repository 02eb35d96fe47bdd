import { expect, test } from "vitest";
import { createActor } from "xstate";
import { LiveMachine } from "../../actors/runtime/live-machine.ts";
import { carMachine } from "../../machines/train/car-machine.ts";
import { trainMachine } from "../../machines/train/machine.ts";
import { planRound } from "../../machines/train/plan-round.ts";
import { explore } from "../support/reach.ts";
import { seeded } from "./seeded.ts";
import { simulateTrain } from "./simulate-train.ts";

const plain = (...types) => types.map((type) => ({ type }));

test("generated paths reach every state of the train that it can rest in", () => {
  const policy = { slots: 1, retries: 0, failureRate: 0.1, deploy: { approve: true, verify: true, rollback: true } };
  const links = [{ car: "a", parent: "base", commit: "one" }];
  const events = ({ context: { turn, cars } }) => [
    { type: "lineUp", waiting: 1, facts: { full: false, trackFree: false, dueInMs: 5 } },
    { type: "lineUp", waiting: 1, facts: { full: true, trackFree: true, dueInMs: 5 } },
    { type: "coupled", facts: { cars: cars.length > 0 ? [] : [{ id: "a", needsReview: true }] } },
    { type: "reviewed", car: "a" },
    { type: "built", turn, facts: { base: "base", links, policy, conflicts: [], contained: [] } },
    ...["passed", "failed"].map((outcome) => ({ type: "checked", turn, slot: 0, outcome })),
    { type: "landed", turn, tip: "one", obstacle: null },
    { type: "obstructed", turn, reason: "a lock", inDoubt: false },
    { type: "hostPending", turn },
    { type: "stuck", turn, hold: { cause: "error", text: "No space left on device" } },
    ...[true, false].map((ok) => ({ type: "stepEnded", turn, ok, detail: "" })),
    ...plain("waited", "look", "deploy"),
  ];
  const distinguish = ({ verdicts }) => Object.entries(verdicts).map(([commit, { outcome }]) => commit + outcome);

  const { unreached } = explore(trainMachine, { input: { name: "t" }, events, distinguish });

  // Each of these decides at once, and lies on the only way to a state that was reached.
  expect(unreached).toEqual(["departed.regrouping", "departed.judging", "departed.seekingRepair"]);
});

test("on a full disk a train tries again by itself, ever more slowly, and then holds", () => {
  const train = new LiveMachine(trainMachine, { input: { name: "t" } });
  train.decide({ type: "lineUp", waiting: 1, facts: { full: true, trackFree: true } });
  let { context } = train.decide({ type: "coupled", facts: { cars: [{ id: "a" }] } });
  const hold = { cause: "error", text: "fatal: write error: No space left on device" };
  const fail = () => train.decide({ type: "stuck", turn: context.turn, hold });

  for (const seconds of [5, 15, 45, 135, 400]) {
    const paused = fail();
    const { ms, event } = paused.effects.at(-1);
    expect([paused.context.hold, ms]).toEqual([null, seconds * 1000]);
    context = train.decide(event).context;
  }

  expect(fail().context.hold).toEqual(hold);
});

test("generated paths reach every state of a car", () => {
  const events = plain("board", "land", "hold", "askBoss", "reviewFailed", "withdraw", "drop", "unheard");
  expect(explore(carMachine, { input: {}, events }).unreached).toEqual([]);
});

test("the boss is not called about a car that the boss returned", () => {
  const fateOf = (drop) => {
    const car = createActor(carMachine, { input: {} }).start();
    for (const event of [{ type: "drop", cause: "returned", ...drop }, { type: "unheard" }]) car.send(event);
    return car.getSnapshot().value.dropped;
  };
  expect([fateOf({ byBoss: true }), fateOf({})]).toEqual(["told", "unheard"]);
});

test("the planner checks all cars at once where they rarely fail, and few where they often do", () => {
  const plan = (situation) => planRound({ cars: 32, red: null, slots: 1, ...situation });
  expect(plan({ failureRate: 0.001 })).toEqual([32]);
  expect(plan({ failureRate: 0.001, red: 16 })).toEqual([8]);
  expect(plan({ failureRate: 0.5 })).toEqual([1]);
  expect(plan({ failureRate: 0.5, slots: 4 })).toEqual([1, 2, 3, 4]);
  expect(plan({ failureRate: 0.1, red: 3, slots: 4 })).toEqual([1, 2]);
});

test("whenever the computer breaks, no good car is dropped, and the train holds", () => {
  const random = seeded(1);
  for (let trial = 0; trial < 60; trial++) {
    const bad = Array.from({ length: 8 }, () => random() < 0.25);
    const options = { slots: 1 + (trial % 3), record: { cars: 100, failed: trial % 20 }, breaksAt: 1 + (trial % 7) };

    const { decided, context } = simulateTrain(bad, options);

    expect(
      decided.filter((failed, car) => failed !== bad[car]),
      `trial ${trial}`,
    ).toEqual([]);
    if (context.cars.length > 0) expect(context.hold.cause).toBe("red-base");
  }
});
