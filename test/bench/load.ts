import { execFileSync } from "node:child_process";
import { TestNet } from "../support/test-net.ts";

/** Runs `work` with a net that is removed afterwards. Nobody watches it, unless the work does. */
export async function withNet(options, work) {
  const net = new TestNet({ ...options, up: false });
  try {
    await net.start();
    net.status = await net.json("up");
    net.boss = (await net.connect()).client;
    return await work(net);
  } finally {
    await net.close();
  }
}

export const unlimited = { config: { limits: { requestsPerSecond: 1_000_000 } } };

/** Members that are protocol clients, each with its own connection. */
export async function populate(net, count) {
  const agents = [];
  while (agents.length < count) {
    const size = Math.min(100, count - agents.length);
    agents.push(
      ...(await Promise.all(Array.from({ length: size }, (_, index) => net.agent(`agent-${agents.length + index}`)))),
    );
  }
  return agents;
}

/** One durable event: the agent starts or ends a turn. */
export function toggle(agent) {
  agent.working = !agent.working;
  return agent.request("agent.report", { activity: agent.working ? "working" : "idle", dialog: null });
}

/** Each sender waits for its answer before it sends again. Returns events a second. */
export async function drive(senders, events) {
  let left = events;
  const start = performance.now();
  await Promise.all(
    senders.map(async (send) => {
      while (left-- > 0) await send();
    }),
  );
  return (events / (performance.now() - start)) * 1000;
}

export const residentMegabytes = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;
