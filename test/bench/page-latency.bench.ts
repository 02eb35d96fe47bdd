import { setTimeout as sleep } from "node:timers/promises";
import { toggle } from "./load.ts";
import { figure, median, quantile } from "./measure.ts";
import { agentCount, takeLongTasks, tasksRow, withBusyPage } from "./page-scene.ts";

const pollMs = 2000;
const scenes = 3;
const deathsInScene = 20;
const now = () => performance.timeOrigin + performance.now();

/** The baseline: when a client that asks every two seconds first learns of each actor's latest change. */
function poll(net) {
  const seen = [];
  const timer = setInterval(async () => {
    const actors = await net.boss.request("actor.ls", {});
    seen.push({
      at: now(),
      working: new Set(actors.filter(({ states }) => `${states}`.includes("working")).map(({ id }) => id)),
    });
  }, pollMs);
  return { seen, stop: () => clearInterval(timer) };
}

/** For each kind of change, how long each took until it was painted, and until its cause was over. */
async function sample(net, page, probes, pis) {
  const caused = { transition: [], stall: [], death: [] };
  const cause = async (kind, id, word, act) => {
    const entry = { id, word, at: now() };
    caused[kind].push(entry);
    await act();
    entry.doneAt = now();
    await sleep(40 + Math.random() * 60);
  };
  const polling = poll(net);
  // Each probe keeps its state for longer than the baseline's interval, so that polling misses none.
  for (let round = 0; round < 3; round++) {
    for (const probe of probes)
      await cause("transition", probe.id, probe.working ? "idle" : "working", () => toggle(probe));
    await sleep(pollMs / 2);
  }
  await sleep(pollMs);
  polling.stop();
  const hung = { quietMs: 0, tool: { name: "bash", ms: 3_600_000 } };
  // Three rounds, since the 95th percentile of one round's twenty would be their maximum.
  for (let round = 0; round < 3; round++) {
    for (const probe of probes) await probe.request("agent.pulse", { quietMs: 0, tool: null });
    await sleep(200);
    for (const probe of probes) await cause("stall", probe.id, "stalled", () => probe.request("agent.pulse", hung));
  }
  for (const pi of pis) await cause("death", pi.id, "died", () => pi.kill());
  // Changes are painted in order, so a page that lags is measured and not cut off.
  const isPainted = (last) => painted.some(({ id, word }) => id === last && word === "died");
  for (let tries = 0; tries < 100 && !(await page.evaluate(isPainted, pis.at(-1).id)); tries++) await sleep(100);

  const painted = await page.evaluate("painted");
  const delay = (shown, { at }) => (shown?.at ?? Number.POSITIVE_INFINITY) - at;
  const polled = caused.transition.map((it) =>
    delay(
      polling.seen.find(({ at, working }) => at > it.at && working.has(it.id) === (it.word === "working")),
      it,
    ),
  );
  const timed = (it) => ({
    painted: delay(
      painted.find(({ id, word, at }) => id === it.id && word === it.word && at > it.at),
      it,
    ),
    caused: it.doneAt - it.at,
  });
  return { polled, ...Object.fromEntries(Object.entries(caused).map(([kind, causes]) => [kind, causes.map(timed)])) };
}

const spread = (times) => `median ${figure(median(times), "ms")}, p95 ${figure(quantile(times, 0.95), "ms")}`;

function latencyRow(kind, samples, polled) {
  const delays = samples.map(({ painted }) => painted);
  // The system takes a while to end a killed process, and nobody can know of its death before that.
  const exits = samples.map(({ caused }) => caused);
  const rest = samples.map(({ painted, caused }) => painted - caused);
  const parts = `; the process's exit: ${spread(exits)}; from there: ${spread(rest)}`;
  return {
    what: `A ${kind} until it is painted, ${agentCount} agents at work (${delays.length} samples)`,
    baseline: `polling: ${figure(polled.reduce((sum, ms) => sum + ms) / polled.length, "ms")} on average`,
    ours: `${spread(delays)}${kind === "death" ? parts : ""}`,
    target: "p95 ≤ 50 ms",
    met: quantile(delays, 0.95) <= 50,
  };
}

export default async function bench() {
  const all = [];
  // Whole scenes and not a longer one, so that every death falls while the towers that the stalls woke are starting.
  for (let scene = 0; scene < scenes; scene++) {
    const play = async ({ net, page, probes, pis }) => {
      await takeLongTasks(page);
      return { ...(await sample(net, page, probes, pis)), longTasks: await takeLongTasks(page) };
    };
    all.push(await withBusyPage("latency", { pis: deathsInScene }, play));
  }
  const pooled = (part) => all.flatMap((scene) => scene[part]);
  return [
    ...["transition", "stall", "death"].map((kind) => latencyRow(kind, pooled(kind), pooled("polled"))),
    tasksRow(pooled("longTasks"), "the map at work, through the stalls and deaths"),
  ];
}
