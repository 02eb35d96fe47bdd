import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import recording from "../claude/recorded.json" with { type: "json" };
import { confirm, watchQueue } from "../queue/watch-queue.ts";
import { Changes } from "../support/changes.ts";
import { dist } from "../support/test-net.ts";
import { populate, toggle, withNet } from "./load.ts";
import { figure, interleaved, median, quantile, ratioRow, timed } from "./measure.ts";

const sb = join(dist, "sb.cjs");

async function processRows(net) {
  const agents = await populate(net, 20);
  const ask = (count) => {
    for (let index = 0; index < count; index++) confirm(agents[index % 20], `Run step ${index}?`).catch(() => {});
  };
  const run = (args, input) => () =>
    timed(() => execFileSync(process.execPath, args, { env: net.env, cwd: net.home, input }));
  const row = async (what, ours) =>
    ratioRow({
      what: `${what}, against \`node -e 0\``,
      ...(await interleaved(40, run(["-e", "0"]), ours)),
      unit: "ms",
      atMost: 2,
    });
  const payload = JSON.stringify({ ...recording.payloads["PostToolUse Bash"], cwd: net.home });
  const queue = await watchQueue(net);
  ask(20);
  await queue.until((items) => items.length === 20);
  const rows = [
    await row("`sb queue` with 20 items", run([sb, "queue"])),
    await row("`sb hook`", run([sb, "hook"], payload)),
  ];
  ask(480);
  await queue.until((items) => items.length === 500);
  return [...rows, await row("`sb queue` with 500 items", run([sb, "queue"]))];
}

async function transcriptRow(net) {
  const line = `${JSON.stringify({ type: "message", message: { role: "assistant", content: [{ type: "text", text: "Some words. ".repeat(80) }] } })}\n`;
  const queue = await watchQueue(net);
  const shower = async (name, bytes) => {
    const agent = await net.agent(name, { transcript: net.write(`${name}.jsonl`, line.repeat(bytes / line.length)) });
    return () =>
      timed(async () => {
        const asked = agent.request("ask", { question: name });
        const item = await queue.item(name);
        await net.boss.request("queue.show", { id: item.id });
        await Promise.all([queue.answer(item, "yes"), asked, queue.gone(item)]);
      });
  };
  const times = await interleaved(100, await shower("small", 100e3), await shower("large", 100e6));
  return ratioRow({
    what: "Ask, show and answer with a 100 MB transcript, against 100 KB",
    ...times,
    unit: "ms",
    atMost: 1.2,
  });
}

/** From the agent's call until tmux has the bytes that draw its item. */
async function viewRows(net) {
  const agents = await populate(net, 200);
  const probes = await Promise.all(Array.from({ length: 40 }, (_, index) => net.agent(`probe${index}x`)));
  const socket = ["-u", "-f", "/dev/null", "-S", join(net.home, "tmux")];
  const tmux = spawn("tmux", [...socket, "-C", "new-session", "-x", "120", "-y", "40", process.execPath, sb, "queue"], {
    env: net.env,
  });
  net.onClose(() => execFileSync("tmux", [...socket, "kill-server"]));
  const changes = new Changes();
  let output = "";
  tmux.stdout.on("data", (data) => {
    output += data;
    changes.notify();
  });
  const drawn = (text) => changes.until(() => output.includes(text));
  await drawn("nobody is stuck");
  let tick = 0;
  const busy = setInterval(() => toggle(agents[tick++ % agents.length]).catch(() => {}), 1000 / agents.length);
  const causes = {
    dialog: (probe, signal) => probe.request("ask", { question: "Go on?" }, { signal }).catch(() => {}),
    stall: (probe) => probe.request("agent.pulse", { quietMs: 0, tool: { name: "bash", ms: 3_600_000 } }),
  };
  const rows = [];
  for (const [kind, cause] of Object.entries(causes)) {
    const delays = [];
    for (const [index, probe] of probes.entries()) {
      await probe.request("agent.report", { activity: "working", dialog: null });
      await sleep(100 + Math.random() * 60);
      const over = new AbortController();
      output = "";
      const start = performance.now();
      void cause(probe, over.signal);
      await drawn(`probe${index}x`);
      delays.push(performance.now() - start);
      over.abort();
      await probe.request("agent.report", { activity: "interrupted", dialog: null });
    }
    const p95 = quantile(delays, 0.95);
    rows.push({
      what: `A ${kind} until \`sb queue\` draws it, 200 agents at work`,
      baseline: "polling every 2 s: 1,000 ms on average, by calculation",
      ours: `median ${figure(median(delays), "ms")}, p95 ${figure(p95, "ms")}`,
      target: "p95 ≤ 50 ms",
      met: p95 <= 50,
    });
  }
  clearInterval(busy);
  return rows;
}

export default async () => [
  ...(await withNet({}, processRows)),
  await withNet({}, transcriptRow),
  ...(await withNet({}, viewRows)),
];
