import { setTimeout as sleep } from "node:timers/promises";
import { crowd, longSession } from "../page/crowd.ts";
import { goTo, openPage } from "../support/browser.ts";
import { toggle, withNet } from "./load.ts";
import { figure, quantile } from "./measure.ts";

const agentCount = 200;
const pollMs = 2000;
const now = () => performance.timeOrigin + performance.now();

/** Runs in the page. Notes when each new state of an agent has been painted, and each task of over 50 ms. */
function instrument() {
  Object.assign(window, { painted: [], longTasks: [] });
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map(({ duration }) => duration))).observe({
    type: "longtask",
  });
  const observer = new MutationObserver((records) => {
    const states = records.map(({ target }) => target.parentElement).filter((it) => it?.matches(".node-state"));
    const seen = states.map((state) => ({ id: state.closest(".node").dataset.actor, word: state.textContent }));
    if (seen.length === 0) return;
    // The page renders inside an animation frame, so the next task runs after that frame is painted.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () =>
      painted.push(...seen.map((it) => ({ ...it, at: performance.timeOrigin + performance.now() })));
    port2.postMessage(null);
  });
  observer.observe(document, { subtree: true, characterData: true });
}

/** Each agent starts or ends a turn every second, and ten messages a second pass among them. */
function keepBusy(agents) {
  let tick = 0;
  const timer = setInterval(() => {
    const [agent, other] = [agents[tick % agents.length], agents[(tick * 7 + 1) % agents.length]];
    toggle(agent).catch(() => {});
    if (tick++ % 20 === 0) agent.request("send", { to: other.id, message: "How far are you?" }).catch(() => {});
  }, 1000 / agents.length);
  return () => clearInterval(timer);
}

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

async function latencyRows(net, page, probes, pis) {
  const caused = { transition: [], stall: [], death: [] };
  const cause = async (kind, id, word, act) => {
    caused[kind].push({ id, word, at: now() });
    await act();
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
  for (const probe of probes) await cause("stall", probe.id, "stalled", () => probe.request("agent.pulse", hung));
  for (const pi of pis) await cause("death", pi.id, "died", () => pi.kill());
  // Changes are painted in order, so a page that lags is measured and not cut off.
  const isPainted = (last) => painted.some(({ id, word }) => id === last && word === "died");
  await page.waitForFunction(isPainted, pis.at(-1).id, { polling: 100, timeout: 10_000 }).catch(() => {});

  const painted = await page.evaluate("painted");
  const delay = (shown, { at }) => (shown?.at ?? Number.POSITIVE_INFINITY) - at;
  const polled = caused.transition.map((it) =>
    delay(
      polling.seen.find(({ at, working }) => at > it.at && working.has(it.id) === (it.word === "working")),
      it,
    ),
  );
  const baseline = `polling: ${figure(polled.reduce((sum, ms) => sum + ms) / polled.length, "ms")} on average`;
  return Object.entries(caused).map(([kind, causes]) => {
    const delays = causes.map((it) =>
      delay(
        painted.find(({ id, word, at }) => id === it.id && word === it.word && at > it.at),
        it,
      ),
    );
    const p95 = quantile(delays, 0.95);
    return {
      what: `A ${kind} until it is painted, ${agentCount} agents at work (${delays.length} samples)`,
      baseline,
      ours: `median ${figure(quantile(delays, 0.5), "ms")}, p95 ${figure(p95, "ms")}`,
      target: "p95 ≤ 50 ms",
      met: p95 <= 50,
    };
  });
}

async function longTaskRow(page, what) {
  const tasks = await page.evaluate("longTasks.splice(0)");
  const ours = tasks.length > 0 ? `${tasks.length}, the longest ${figure(Math.max(...tasks), "ms")}` : "none";
  return { what: `Main-thread tasks over 50 ms: ${what}`, ours, target: "none", met: tasks.length === 0 };
}

async function firstViewRow(page) {
  const bytes = await page.evaluate(() =>
    performance.getEntries().reduce((sum, { encodedBodySize = 0 }) => sum + encodedBodySize, 0),
  );
  return {
    what: "The first view, gzipped",
    ours: figure(bytes / 1000, "KB"),
    target: "≤ 150 KB",
    met: bytes <= 150_000,
  };
}

/** Resolves with whether it came to the first entry within half a minute. */
async function readWholeTranscript(page, who) {
  await goTo(page, `actor/${who}/transcript`);
  await page.waitForSelector(".chunk");
  // In the page, since Playwright's own search of so large a document would be the longest task.
  return page.evaluate(async () => {
    const transcript = document.querySelector(".transcript");
    const deadline = performance.now() + 30_000;
    while (!transcript.querySelector(".chunk").textContent.includes("Do step 0.")) {
      if (performance.now() > deadline) return false;
      transcript.querySelector(".transcript-sheet > button")?.click();
      for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
      transcript.scrollTop = -transcript.scrollHeight;
    }
    return true;
  });
}

export default () =>
  withNet({}, async (net) => {
    await net.watch();
    const pis = await Promise.all(Array.from({ length: 10 }, (_, index) => net.pi({ name: `pi-${index}` })));
    const agents = await crowd(net, agentCount);
    const probes = agents.filter((_, index) => index % 10 === 1);
    const stop = keepBusy(agents.filter((agent) => !probes.includes(agent)));
    try {
      const page = await openPage(net, "map", { before: instrument, reducedMotion: "no-preference" });
      await page.waitForFunction((count) => document.querySelectorAll(".node").length >= count, agentCount);
      await sleep(1000);
      const rows = [await firstViewRow(page), await longTaskRow(page, `opening the map of ${agentCount} agents`)];
      rows.push(...(await latencyRows(net, page, probes, pis)));
      for (const route of [`actor/${agents[0].id}/chart`, "sequence", "map"]) {
        await goTo(page, route);
        await sleep(2000);
      }
      rows.push(await longTaskRow(page, "the map, a chart and the sequence at work"));
      const talker = await net.agent("talker", { transcript: longSession(net, 10_000) });
      const isRead = await readWholeTranscript(page, talker.id);
      const paging = await longTaskRow(page, "paging through all of a transcript of 10,000 entries");
      return [...rows, isRead ? paging : { ...paging, ours: `${paging.ours}; not all read in 30 s`, met: false }];
    } finally {
      stop();
    }
  });
