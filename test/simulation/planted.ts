/** Shows that each planted bug is caught, by the invariant that it breaks. See docs/testing.md. */
import { loadSimulation } from "./bundle.ts";
import { plantedBugs } from "./planted-bugs.ts";

const seedsAtMost = 5000;

async function catcherOf(bug) {
  const { simulate, invariants } = await loadSimulation(bug);
  for (let seed = 1; seed <= seedsAtMost; seed++) {
    const { failure } = await simulate(seed);
    if (failure?.invariant === invariants[bug.breaks])
      return `seed ${seed}, "${failure.invariant}": ${failure.what.slice(0, 70)}`;
  }
  return null;
}

let caught = 0;
for (const bug of plantedBugs) {
  const catcher = await catcherOf(bug);
  if (catcher) caught++;
  console.log(`${bug.name.padEnd(34)} ${catcher ?? `NOT CAUGHT in ${seedsAtMost} seeds`}`);
}
console.log(`${caught} of ${plantedBugs.length} planted bugs were caught.`);
process.exitCode = caught === plantedBugs.length ? 0 : 1;
