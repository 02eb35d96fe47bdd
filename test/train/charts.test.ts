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
    ...["full-disk", "mishap"].map((cause) => ({ type: "stuck", turn, hold: { cause, text: "" } })),
    ...[true, false].map((ok) => ({ type: "stepEnded", turn, ok, detail: "" })),
    ...plain("waited", "look", "deploy"),
  ];
  const distinguish = ({ verdicts }) =>
    Object.entries(verdicts).map(([commit, { outcome, runs }]) => commit + outcome + runs);

  const { unreached } = explore(trainMachine, { input: { name: "t" }, events, distinguish });

  // Each of these decides at once, and lies on the only way to a state that was reached.
  expect(unreached).toEqual(["departed.regrouping", "departed.judging", "departed.seekingRepair"]);
});

test.each([
  ["full-disk", [1, 2, 4, 8, 16, ...Array(9).fill(30)]],
  ["mishap", [1, 2, 4]],
  ["error", []],
])("a train that is stuck by %s pauses for %j seconds, holds, and goes on when the world changes", (cause, pauses) => {
  const train = new LiveMachine(trainMachine, { input: { name: "t" } });
  train.decide({ type: "lineUp", waiting: 1, facts: { full: true, trackFree: true } });
  let { context } = train.decide({ type: "coupled", facts: { cars: [{ id: "a" }] } });
  const hold = { cause, text: "unable to write file" };
  const fail = () => train.decide({ type: "stuck", turn: context.turn, hold, mark: "full" });

  for (const seconds of pauses) {
    const paused = fail();
    const { ms, event } = paused.effects.at(-1);
    expect([paused.context.hold, ms]).toEqual([null, seconds * 1000]);
    context = train.decide(event).context;
  }
  fail();

  const look = (mark) => train.decide({ type: "looked", turn: train.decide({ type: "look" }).context.turn, mark });
  expect(look("full").context.hold).toEqual(hold);
  expect(look("room").context.hold).toBeNull();
});

test("pauses for a full disk leave a train its tries after a mishap", () => {
  const train = new LiveMachine(trainMachine, { input: { name: "t" } });
  train.decide({ type: "lineUp", waiting: 1, facts: { full: true, trackFree: true } });
  let { context } = train.decide({ type: "coupled", facts: { cars: [{ id: "a" }] } });
  const pausesMs = ["full-disk", "full-disk", "full-disk", "mishap"].map((cause) => {
    const { ms, event } = train.decide({ type: "stuck", turn: context.turn, hold: { cause, text: "" } }).effects.at(-1);
    context = train.decide(event).context;
    return ms;
  });
  expect([pausesMs, context.hold]).toEqual([[1000, 2000, 4000, 1000], null]);
});

test("no single flake drops a good car of a short train, or of a long one where bad cars are rare", () => {
  const random = seeded(3);
  for (const [length, record, slots] of [
    [1, { cars: 100, failed: 20 }, 1],
    [16, { cars: 100, failed: 20 }, 1],
    [9, { cars: 100, failed: 20 }, 4],
    [32, { cars: 300, failed: 1 }, 1],
  ]) {
    const bad = Array.from({ length }, (_, car) => car > 0 && random() < (length > 16 ? 0.04 : 0.2));
    const { checks } = simulateTrain(bad, { slots, record });
    for (let flake = 0; flake < checks; flake++) {
      expect(simulateTrain(bad, { slots, record, flake }).decided, `${length} cars, check ${flake}`).toEqual(bad);
    }
  }
});

test("a car that a long train drops after one run is told so, and how to come back", () => {
  const [bad, record] = [Array(17).fill(false), { cars: 100, failed: 20 }];

  const { reasons } = simulateTrain(bad, { slots: 1, record, flake: 0 });

  expect(reasons).toEqual([expect.stringMatching(/only once.*queue the branch again unchanged.*retries/)]);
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
