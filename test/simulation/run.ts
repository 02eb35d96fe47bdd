/** Runs a range of seeds and prints the counts, or replays one seed with its trace. See docs/testing.md. */
import { parseArgs } from "node:util";
import { loadSimulation } from "./bundle.ts";
import { plantedBugs } from "./planted-bugs.ts";

const usage =
  "Usage: npm run simulate -- <seed> | <first>-<last> [--missed] [--bug <name>] [--scene <words of its title>]";
const failuresShown = 20;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { missed: { type: "boolean" }, bug: { type: "string" }, scene: { type: "string" } },
});
const [, first, last] = (/^(\d+)(?:-(\d+))?$/.exec(positionals[0] ?? "1-1000") ?? []).map(Number);
const bug = plantedBugs.find(({ name }) => name === values.bug);
const { simulate, Counts, sceneNames } = await loadSimulation(bug);
const scene = values.scene && sceneNames.find((name) => name.includes(values.scene));
if (first === undefined || last < first || (values.bug && !bug) || (values.scene && !scene)) {
  console.error(usage);
  process.exit(2);
}

function printCounts(counts, failed, cpuMs) {
  const { seeds, steps, acknowledged, kept, returned, lost, landings, faults } = counts;
  const total = Object.values(faults).reduce((sum, count) => sum + count);
  console.log(`${seeds} seeds, ${failed} failed; ${steps} steps; ${(cpuMs / seeds).toFixed(1)} ms of CPU a seed`);
  console.log(
    `${acknowledged} messages acknowledged: ${lost} lost, ${kept} kept for an ended receiver, ${returned} failed openly`,
  );
  console.log(`${landings} landings; ${counts.forgotten} ended actors forgotten`);
  console.log(
    `${total} faults: ${Object.entries(faults)
      .map(([kind, count]) => `${kind} ${count}`)
      .join(", ")}`,
  );
  for (const { chart, states, transitions, missedStates, missedTransitions } of counts.coverage()) {
    const reached = `${states - missedStates.length}/${states} states, ${transitions - missedTransitions.length}/${transitions} transitions`;
    const missed = [...missedStates, ...(values.missed ? missedTransitions : [])];
    console.log(`${chart.padEnd(12)} ${reached}${missed.length > 0 ? `; not ${missed.join(" ")}` : ""}`);
  }
}

async function replay(seed) {
  const { failure, trace } = await simulate(seed, { traced: true, scene });
  console.log(
    [...trace, `Seed ${seed} ${failure ? `breaks "${failure.invariant}".` : "keeps every invariant."}`].join("\n"),
  );
  return failure ? 1 : 0;
}

async function runRange() {
  const counts = new Counts();
  const before = process.cpuUsage();
  let failed = 0;
  for (let seed = first; seed <= last; seed++) {
    const { failure } = await simulate(seed, { counts, scene });
    if (failure && ++failed <= failuresShown)
      console.log(`Seed ${seed}: ${failure.invariant}: ${failure.what.slice(0, 300)}`);
    if (counts.seeds % 10_000 === 0) console.error(`${counts.seeds} seeds so far, ${failed} failed`);
  }
  const { user, system } = process.cpuUsage(before);
  printCounts(counts, failed, (user + system) / 1000);
  if (failed > 0) console.log(`Replay one with: npm run simulate -- <seed>${bug ? ` --bug ${bug.name}` : ""}`);
  return failed > 0 ? 1 : 0;
}

process.exitCode = await (Number.isNaN(last) ? replay(first) : runRange());
