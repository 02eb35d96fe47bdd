/**
 * Times every command of the manifest through each of its doors, in a net of 5 and in one of 1,000 with a long history.
 * `SWEEP=<pattern>` picks commands by name. The full table goes to `straw-boss-sweep.md` in the temporary folder.
 */
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeManifest } from "../../src/build/make-manifest.ts";
import { inTime } from "../../src/protocol/in-time.ts";
import { Box } from "../box/setup.ts";
import { Computer } from "../link/computer.ts";
import { RelayProcess } from "../relay/relay-process.ts";
import { figure, median } from "./measure.ts";
import { doors } from "./sweep/doors.ts";
import { recipes } from "./sweep/recipes.ts";
import { StandIns } from "./sweep/stand-ins.ts";
import { sizes, World } from "./sweep/world.ts";

const worstShown = 10;
const tableFile = join(tmpdir(), "straw-boss-sweep.md");
/** A gap below this is lost in the machine's noise. */
const noiseMs = 5;
const pairsForMiss = 41;
const patienceMs = 60_000;

async function timeOnce(world, command, door, { how, input }) {
  const undos = [];
  const step = { door, after: (undo) => undos.unshift(undo) };
  try {
    const given = typeof input === "function" ? await input(world, step) : input;
    // What the preparation or the last call set going is not this call's cost.
    if (!how.once) await world.ask("gui.ping");
    const start = performance.now();
    const answered = doors[door].run(world, command, given, { ...how, ...step }).catch((error) => {
      if (!how.refused?.test(error.message)) throw error;
      return error.message;
    });
    const answer = await inTime(patienceMs, answered);
    if (answer === undefined) throw new Error("no answer");
    return { ms: performance.now() - start, job: how.job?.of(world) ?? Math.max(answer.length, 1) };
  } finally {
    for (const undo of undos) await undo();
  }
}

const isSuspect = ({ small, large }) => large.ms > Math.max(small.ms * 1.5, small.ms + noiseMs);
const isMet = (result) =>
  !isSuspect(result) || result.large.ms / result.small.ms <= result.large.job / result.small.job;

/** Takes the nets in turns. A process costs more than all else, so `sb` is run again only where its first pair shows a gap. */
async function measure(worlds, command, door, recipe) {
  const samples = { small: [], large: [] };
  const summary = (size) => ({ ...samples[size].at(-1), ms: median(samples[size].map(({ ms }) => ms)) });
  const result = () => ({
    command: command.name,
    door,
    job: recipe.how.job?.name ?? "its answer",
    small: summary("small"),
    large: summary("large"),
  });
  const isProcess = door === "sb" || command.cli?.local === "only";
  const wanted = (pairs) => {
    if (pairs === 0 || recipe.how.once) return 1;
    // A median of five is too loose to call a miss. The verdict is that of all the pairs, whichever way it goes.
    if (pairs > 5 || (pairs === 5 && !isMet(result()))) return pairsForMiss;
    return isSuspect(result()) ? 5 : isProcess && pairs === 1 ? 1 : 3;
  };
  for (let pairs = 0; pairs < wanted(pairs); pairs++)
    for (const size of pairs % 2 ? ["small", "large"] : ["large", "small"])
      samples[size].push(await timeOnce(worlds[size], command, door, recipe));
  return result();
}

async function sweep(worlds, commands) {
  const [results, left] = [[], []];
  for (const [name, given] of Object.entries(recipes)) {
    const command = commands.find((command) => command.name === name);
    const recipe = given.how ? given : { how: {}, input: given };
    const { reason, only = Object.keys(doors) } = recipe.how;
    if (command && reason) left.push({ name, reason });
    if (!command || reason) continue;
    for (const door of only.filter((door) => doors[door].has(command, recipe.how))) {
      await measure(worlds, command, door, recipe).then(
        (result) => results.push(result),
        (error) =>
          left.push({ name, reason: `failed through ${door}: ${error.message.split("\n")[0]}`, isFault: true }),
      );
    }
  }
  const isKnown = ({ name }) =>
    results.some(({ command }) => command === name) || left.some((one) => one.name === name);
  for (const { name } of commands.filter((command) => !isKnown(command)))
    left.push({ name, reason: "no recipe", isFault: true });
  return { results: results.sort((a, b) => b.large.ms - b.small.ms - (a.large.ms - a.small.ms)), left };
}

function rowOf(result) {
  const { command, door, job, small, large } = result;
  const [slower, longer] = [large.ms / small.ms, large.job / small.job];
  return {
    what: `\`${command}\` through ${door}, 1,000 agents against 5`,
    baseline: figure(small.ms, "ms"),
    ours: `${figure(large.ms, "ms")} (${slower.toFixed(2)}×)`,
    target: longer > 1.5 ? `≤ ${Math.round(longer)}×, as ${job}` : `≤ 1.5×, or ${noiseMs} ms more`,
    met: isMet(result),
  };
}

function report({ results, left }, count) {
  const rows = results.map(rowOf);
  const lines = rows.map(
    ({ what, baseline, ours, target, met }) =>
      `| ${[what, baseline, ours, target, met ? "met" : "MISSED"].join(" | ")} |`,
  );
  const notTimed = left.map(({ name, reason }) => `- \`${name}\`: ${reason}`);
  writeFileSync(
    tableFile,
    [
      "| What | 5 agents | 1,000 agents | Target | |",
      "|---|---|---|---|---|",
      ...lines,
      "",
      "Not timed:",
      ...notTimed,
      "",
    ].join("\n"),
  );
  const faults = [...new Set(left.filter(({ isFault }) => isFault).map(({ name }) => name))];
  const timed = new Set(results.map(({ command }) => command)).size;
  return [
    ...rows.filter(({ met }, index) => index < worstShown || !met),
    {
      what: `Commands swept; the whole table is in ${tableFile}`,
      baseline: `${count} in the manifest`,
      ours: `${timed} timed, through ${results.length} doors; without a working recipe: ${faults.join(", ") || "none"}`,
      target: "each has a recipe that works, or a reason",
      met: faults.length === 0,
    },
  ];
}

export default async function () {
  const commands = makeManifest().commands.filter(({ name }) => new RegExp(process.env.SWEEP ?? "").test(name));
  const shared = {
    relay: new RelayProcess(),
    box: Object.assign(new Box("box"), { folders: [] }),
    teammate: new Computer("teammate", { config: { limits: { inbox: 10_000 } } }),
  };
  const worlds = { small: new World(sizes.small, shared), large: new World(sizes.large, shared) };
  try {
    await Promise.all(Object.values(shared).map((part) => part.start()));
    // Its ally runs then wait for good, and start no pi.
    await shared.teammate.ask("pause");
    await shared.box.connect({
      agent: { sessionId: "first", sharesProcess: true, command: new StandIns(shared.box).command },
    });
    await Promise.all(Object.values(worlds).map((world) => world.start()));
    shared.teammate.kept = Object.values(worlds).map(({ team }) => team);
    return report(await sweep(worlds, commands), commands.length);
  } finally {
    await Promise.all([...Object.values(worlds), ...Object.values(shared)].map((part) => part.close()));
  }
}
