import { spawn } from "node:child_process";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { Tokens } from "../../src/server/tokens.ts";
import { detaching, dispatch, polled, processIn, realPi, withPi } from "../fleet/support.ts";
import { bash, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";

function started(net, env) {
  const child = spawn("sleep", ["600"], { env: { ...net.env, ...env }, stdio: "ignore" });
  net.onClose(() => child.kill("SIGKILL"));
  return identify(child.pid);
}

test("a worker's detached grandchild that ignores SIGTERM ends with it, however it ends, and nothing else does", async () => {
  const net = await startNet({ config: { planFirst: false } });
  // Where the way of ending asks nothing of pi, a shell stands in for it.
  const standIn = `export STRAW_BOSS_TOKEN=\${STRAW_BOSS_LAUNCH#*:}; ${detaching(net, "left.pid")}; exec sleep 600`;
  const env = withPi(net, `[ -e real ] && ${realPi}; ${standIn}`);
  const lead = await net.agent("lead", { env });
  const ways = { finishes: "real", killed: "stand-in", interrupted: "stand-in", unseen: "stand-in" };
  const end = gate(say("done"));
  for (const [way, pi] of Object.entries(ways)) {
    const task = net.model.script(bash(detaching(net, "left.pid")), end);
    await dispatch(lead, way, task, { cwd: dirname(net.write(`${way}/${pi}`, "")) });
  }
  const left = {};
  for (const way of Object.keys(ways)) {
    left[way] = await processIn(join(net.home, way, "left.pid"));
    net.onClose(() => processes.kill(left[way]));
    await net.actor(({ name, pid }) => name === way && pid);
  }
  // Until each has set its trap, and what started them has ended.
  const others = async () => (await net.boss.request("procs", {})).filter(({ state }) => state !== "agent");
  await polled(async () => (await others()).every(({ command }) => command === "sleep 600"));
  const worker = await net.actor("finishes");
  const [decoy, ofMember, ofOtherNet, forged] = [
    {},
    { STRAW_BOSS_TOKEN: lead.token },
    { STRAW_BOSS_TOKEN: new Tokens({ get() {}, put() {} }, "other").issue(worker.id) },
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
  end.open();
  await lead.request("subagent.interrupt", { name: "interrupted" });
  process.kill((await net.actor("killed")).pid, "SIGKILL");
  await areGone("finishes", "interrupted", "killed");
  expect(processes.isAlive(left.unseen)).toBe(true);

  const { pid } = await net.actor("unseen");
  await net.killServer();
  process.kill(pid, "SIGKILL");
  await net.up();
  await areGone("unseen");
  expect([decoy, ofMember, ofOtherNet, forged].map(processes.isAlive)).toEqual([true, true, true, true]);

  expect(await net.json("procs", "reap")).toEqual({ ended: [], survived: [] });
  expect(await net.json("procs", "reap", "lead")).toEqual({ ended: [ofMember.pid], survived: [] });
});
