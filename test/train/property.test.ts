import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";
import { Depot } from "./depot.ts";
import { seeded } from "./seeded.ts";

/** Four cover merge and squash, with the base checked out and not. Raise it for a deeper run. */
const seeds = Number(process.env.TRAIN_SEEDS ?? 4);

/** Good and bad cars, some of which conflict, fail only in pairs, or are stacked on an earlier one. */
function randomQueue(random) {
  const pick = (count) => Math.floor(random() * count);
  const cars = [];
  for (let number = 0, count = 5 + pick(6); number < count; number++) {
    const name = `car/${number}`;
    const on = number > 0 && random() < 0.2 ? cars[pick(number)] : null;
    const extras = [
      random() < 0.2 && `bad-${number}`,
      !on && random() < 0.3 && `shared-${pick(2)}`,
      random() < 0.35 && `${random() < 0.5 ? "left" : "right"}-0`,
    ].filter(Boolean);
    const files = [`own-${number}`, ...extras].map((file) => [file, /^(left|right)/.test(file) ? "same" : name]);
    cars.push({ name, on, files: Object.fromEntries(files) });
  }
  return cars;
}

const isGreen = (names) =>
  !names.some((name) => name.startsWith("bad")) && !(names.includes("left-0") && names.includes("right-0"));

test("for random queues, only checked commits land, and a car is dropped only for a fault that it has", async () => {
  const net = await startNet({ config: { slots: { max: 4 } } });
  for (let seed = 0; seed < seeds; seed++) {
    const cars = randomQueue(seeded(seed));
    const depot = new Depot(net, { name: `app-${seed}`, slots: 1 + (seed % 3), squash: seed % 2 === 1 });
    if (seed % 4 >= 2) depot.git("checkout", "-qb", "elsewhere");

    const { car, hold } = await depot.run(
      Object.fromEntries(cars.map(({ name, files, on }) => [name, [files, on?.name]])),
    );

    const about = `seed ${seed}`;
    const landed = cars.filter(({ name }) => car[name].state === "landed");
    const onBase = Object.assign({}, ...landed.map(({ files }) => files));
    expect(hold, about).toBeUndefined();
    expect(depot.unchecked(), about).toEqual([]);
    expect(depot.files(), about).toEqual(Object.keys(onBase).sort());
    expect(isGreen(depot.files()), about).toBe(true);
    expect(depot.git("status", "--porcelain"), about).toBe("");
    for (const { name, files, on } of cars) {
      const faults = {
        check: !isGreen(Object.keys({ ...onBase, ...files })),
        conflict: Object.entries(files).some(([file, text]) => (onBase[file] ?? text) !== text),
        dependency: on !== null && !landed.includes(on),
      };
      const { state, cause } = car[name];
      if (Object.values(faults).includes(true))
        expect([state, faults[cause]], `${about}, ${name}`).toEqual(["dropped", true]);
      else expect(state, `${about}, ${name}`).toBe("landed");
    }
  }
}, 600_000);
