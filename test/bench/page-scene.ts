import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crowd } from "../page/crowd.ts";
import { openPage } from "../support/browser.ts";
import { toggle, withNet } from "./load.ts";
import { figure } from "./measure.ts";

export const agentCount = 200;
const categories = ["toplevel", "devtools.timeline", "disabled-by-default-devtools.timeline", "v8", "fonts"];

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

export const takeLongTasks = (page) => page.evaluate("longTasks.splice(0)");

export function tasksRow(tasks, what) {
  const ours = tasks.length > 0 ? `${tasks.length}, the longest ${figure(Math.max(...tasks), "ms")}` : "none";
  return { what: `Main-thread tasks over 50 ms: ${what}`, ours, target: "none", met: tasks.length === 0 };
}

export const longTaskRow = async (page, what) => tasksRow(await takeLongTasks(page), what);

export async function openMap(net, page) {
  await page.goto(`${net.status.url}#/map`);
  // Not by `waitForFunction`, whose script would be a long task in the page.
  while ((await page.evaluate(`document.querySelectorAll(".node").length`)) < agentCount) await sleep(100);
  await sleep(1000);
}

/**
 * Runs `work` with the map open on a net of busy agents. Its `probes` are left alone, and `pis` are real ones.
 * With a folder in `TRACES`, Chromium's trace is written there, for its DevTools.
 */
export const withBusyPage = (name, { pis: piCount = 0 }, work) =>
  withNet({}, async (net) => {
    await net.watch();
    const pis = await Promise.all(Array.from({ length: piCount }, (_, index) => net.pi({ name: `pi-${index}` })));
    const agents = await crowd(net, agentCount);
    const probes = agents.filter((_, index) => index % 10 === 1);
    const stop = keepBusy(agents.filter((agent) => !probes.includes(agent)));
    const trace = process.env.TRACES && join(process.env.TRACES, `${name}.json`);
    try {
      const page = await openPage(net, "map", {
        before: instrument,
        reducedMotion: "no-preference",
        url: "about:blank",
      });
      if (trace) await page.context().browser().startTracing(page, { path: trace, categories });
      await openMap(net, page);
      const rows = await work({ net, page, agents, probes, pis });
      if (trace) await page.context().browser().stopTracing();
      return rows;
    } finally {
      stop();
    }
  });
