/** The bundle's entry. */
import { setImmediate as nextTurn } from "node:timers";
import { Counts } from "./counts.ts";
import { here } from "./edges/here.ts";
import { checkCosts, checkLetters, unfinished } from "./verdict.ts";
import { tidyUp } from "./workload/calm.ts";
import { playDay, setStage } from "./workload/day.ts";
import { scenes } from "./workload/scenes.ts";
import { World } from "./world/world.ts";

export { invariants } from "./record.ts";
export { Counts };
export const sceneNames = Object.keys(scenes);

/** Longer than the longest deadline of a chart, a review's half hour. */
const calmMs = 50 * 60_000;
const uncaught = ["uncaughtException", "unhandledRejection"];

async function live(world, play) {
  const { time } = world;
  world.startServer();
  await play(world);
  world.say("", "The faults stop.");
  world.isCalm = true;
  const deadline = time.now + calmMs;
  for (let pause = 3000; time.now < deadline; pause = Math.min(pause * 1.5, 120_000)) {
    tidyUp(world);
    await time.sleep(Math.round(pause), null);
    if (!unfinished(world).next().done) continue;
    checkCosts(world);
    return checkLetters(world);
  }
  const left = [...unfinished(world)];
  world.fail(left[0][0], left.map(([, what]) => what).join("; "));
}

/** Runs one seed. Returns its `failure`, if it has one, and with `traced` the lines of its trace.
 * A `scene` takes the place of the seed's own workload and faults. */
export async function simulate(seed, { counts = new Counts(), traced = false, scene } = {}) {
  const world = new World(seed, counts, traced ? [] : null);
  const { stackTraceLimit } = Error;
  const threw = (error) => world.fail("no unexpected error", error?.stack ?? String(error));
  let isOver = false;
  here.world = world;
  // A stack for each refusal would cost a tenth of the time.
  if (!traced) Error.stackTraceLimit = 0;
  for (const event of uncaught) process.on(event, threw);
  setStage(world);
  if (scene) world.faults.forswear();
  live(world, scenes[scene] ?? playDay)
    .catch(threw)
    .finally(() => {
      isOver = true;
    });
  await world.time.play(() => isOver || world.failure !== null, threw);
  // Node reports a rejection only once its queues are empty.
  await new Promise(nextTurn);
  for (const event of uncaught) process.off(event, threw);
  Error.stackTraceLimit = stackTraceLimit;
  counts.seeds++;
  return { failure: world.failure, trace: world.trace };
}
