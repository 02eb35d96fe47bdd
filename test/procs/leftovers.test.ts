import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { detaching, dispatch, polled, processIn, stubborn, withRealPi } from "../fleet/support.ts";
import { bash, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";

function started(net, env) {
  const child = spawn("sh", ["-c", stubborn], { env: { ...net.env, ...env }, stdio: "ignore" });
  net.onClose(() => child.kill("SIGKILL"));
  return identify(child.pid);
}

test("a worker's detached grandchild that ignores SIGTERM ends with it, however it ends, and nothing else does", async () => {
  const [net, otherNet] = await Promise.all([startNet({ config: { planFirst: false } }), startNet()]);
  const lead = await net.agent("lead", { env: withRealPi(net) });
  const ways = ["finishes", "interrupted", "killed", "unseen"];
  const gates = Object.fromEntries(ways.map((way) => [way, gate(say("done"))]));
  for (const way of ways) await dispatch(lead, way, net.model.script(bash(detaching(net, `${way}.pid`)), gates[way]));
  const left = {};
  for (const way of ways) {
    await gates[way].reached;
    left[way] = await processIn(join(net.home, `${way}.pid`));
    net.onClose(() => processes.kill(left[way]));
  }
  const worker = await net.actor("finishes");
  const [decoy, ofMember, ofOtherNet, forged] = [
    {},
    { STRAW_BOSS_TOKEN: lead.token },
    { STRAW_BOSS_TOKEN: (await otherNet.agent("stranger")).token },
    { STRAW_BOSS_TOKEN: `${worker.id}.${lead.token.split(".")[1]}` },
  ].map((env) => started(net, env));

  const rows = await net.json("procs");
  expect(rows.find(({ pid }) => pid === left.finishes.pid)).toMatchObject({
    ownerName: "finishes",
    state: "running",
    command: "sleep 600",
    cpu: 0,
  });
  expect(rows.find(({ pid }) => pid === worker.pid).memory).toBeGreaterThan(20 * 2 ** 20);
  expect(rows).toHaveLength(9);
  expect((await net.sb("procs", "reap", String(decoy.pid))).stderr).toContain("no agent or check of this net started");
  expect((await net.sb("procs", "reap", String(worker.pid))).stderr).toContain("is finishes itself");

  const areGone = (...names) => polled(() => names.every((name) => !processes.isAlive(left[name])), 15_000);
  gates.finishes.open();
  await lead.request("subagent.interrupt", { name: "interrupted" });
  process.kill((await net.actor("killed")).pid, "SIGKILL");
  await areGone("finishes", "interrupted", "killed");
  expect(processes.isAlive(left.unseen)).toBe(true);

  // Stopped first, so that it cannot start another server before it dies.
  const { pid } = await net.actor("unseen");
  process.kill(pid, "SIGSTOP");
  await net.killServer();
  process.kill(pid, "SIGKILL");
  await net.up();
  await areGone("unseen");
  expect([decoy, ofMember, ofOtherNet, forged].map(processes.isAlive)).toEqual([true, true, true, true]);

  expect(await net.json("procs", "reap")).toEqual({ ended: [], survived: [] });
  expect(await net.json("procs", "reap", "lead")).toEqual({ ended: [ofMember.pid], survived: [] });
});
