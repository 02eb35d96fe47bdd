import { globSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { loadSimulation } from "./bundle.ts";
import { plantedBugs } from "./planted-bugs.ts";

const { simulate, Counts, invariants, sceneNames } = await loadSimulation();
const root = new URL("../..", import.meta.url);
const source = (file) => readFileSync(new URL(file, root), "utf8");

async function failuresOf(seeds, options) {
  const failures = [];
  for (let seed = 1; seed <= seeds; seed++) {
    const { failure } = await simulate(seed, options);
    if (failure) failures.push({ seed, ...failure });
  }
  return failures;
}

test("200 seeds of faults keep every invariant", async () => {
  const counts = new Counts();

  expect(await failuresOf(200, { counts }), "replay one with: npm run simulate -- <seed>").toEqual([]);

  // A workload that the product only refused would keep them too.
  const coverage = counts.coverage();
  const sum = (count) => coverage.reduce((total, chart) => total + count(chart), 0);
  expect(sum(({ missedStates }) => missedStates.length) / sum(({ states }) => states)).toBeLessThan(0.15);
  expect(Math.min(counts.acknowledged, counts.landings, counts.faults["server crash"])).toBeGreaterThan(100);
});

test("a seed gives the same trace twice, whatever ran before it, and the same steps untraced", async () => {
  const run = async (seed, traced) => {
    const counts = new Counts();
    return { ...(await simulate(seed, { counts, traced })), steps: counts.steps };
  };
  const first = [];
  for (const seed of [1, 2, 3, 4]) first[seed] = await run(seed, true);

  for (const seed of [4, 3, 2, 1]) {
    expect(await run(seed, true)).toEqual(first[seed]);
    expect((await run(seed, false)).steps).toBe(first[seed].steps);
  }
  expect(first[1].trace).not.toEqual(first[2].trace);
});

test.each(sceneNames)("%s", async (scene) => {
  expect(await failuresOf(4, { scene })).toEqual([]);
});

test("each invariant has a planted bug, and each of those still fits the source", () => {
  expect(new Set(plantedBugs.map(({ breaks }) => breaks))).toEqual(new Set(Object.keys(invariants)));
  expect(plantedBugs.filter(({ file, from }) => source(file).split(from).length !== 2)).toEqual([]);
});

test("the simulated actors and all charts take time only from the clock, and chance only for ids", () => {
  const subjects = "runtime,presence,mail,session,subagent,tower,claims,slots,train,queue,auto,fleet,hosts";
  const pastThePorts =
    /\b(Date\.now|new Date\(\)|performance\.now|Math\.random|crypto\.|set(Timeout|Interval|Immediate)\(|AbortSignal\.timeout\()/;
  const files = globSync(["machines/**/*.ts", `actors/{${subjects}}/*.ts`], { cwd: fileURLToPath(root) }).map((file) =>
    file.replaceAll("\\", "/"),
  );
  expect(files.filter((file) => pastThePorts.test(source(file)))).toEqual(["actors/runtime/new-id.ts"]);
});
