/** Runs in a pid namespace of its own, for pid-reuse.test.ts, and prints what became of the pids' new holders. */
import assert from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { identify, processes } from "../../src/procs/processes.ts";
import { detaching, dispatch, polled, processIn, withPi } from "../fleet/support.ts";
import { TestNet } from "../support/test-net.ts";

assert.equal(process.ppid, 1, "this chooses pids, so it runs only in a namespace made for it");
const net = new TestNet({ config: { planFirst: false } });
await net.start();
/** It notes a SIGTERM in its folder, and goes on. */
const stubborn = "trap 'echo >asked' TERM; echo >ready; while :; do sleep 600 & wait; done";
const folder = (name) => dirname(net.write(`${name}/.keep`, ""));
const noted = (name, note) => existsSync(join(net.home, name, note));

/** Kills a process, and starts the user's own under its pid, with a leftover's very command line. */
async function takeOver({ pid }, name) {
  // With its group, which would keep the pid from being given out.
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    // On a crowded computer the server's own SIGKILL can come first.
    if (error.code !== "ESRCH") throw error;
  }
  await polled(() => !existsSync(`/proc/${pid}`));
  const cwd = folder(name);
  for (let tries = 0; tries < 20; tries++) {
    writeFileSync("/proc/sys/kernel/ns_last_pid", String(pid - 1));
    const child = spawn("sh", ["-c", stubborn], { cwd, env: net.env, stdio: "ignore" });
    if (child.pid === pid) {
      const heir = identify(pid);
      await polled(() => noted(name, "ready"));
      return () => ({
        hasSamePid: heir.pid === pid,
        lives: processes.isAlive(heir),
        wasSignalled: noted(name, "asked"),
      });
    }
    // Another fork came between.
    child.kill("SIGKILL");
    await once(child, "exit");
    await polled(() => !existsSync(`/proc/${pid}`));
  }
  throw new Error(`pid ${pid} was not given out again`);
}

const worker = `export STRAW_BOSS_TOKEN=\${STRAW_BOSS_LAUNCH#*:}; ${detaching(net, "left.pid", stubborn)}; exec sleep 600`;
const lead = await net.agent("lead", { env: withPi(net, worker) });
async function start(name) {
  await dispatch(lead, name, "Work", { cwd: folder(name) });
  const left = await processIn(join(net.home, name, "left.pid"));
  await polled(() => noted(name, "ready"));
  return { left, worker: await net.actor((actor) => actor.name === name && actor.pid) };
}
const [first, second] = [await start("first"), await start("second")];

// The server has sent its SIGTERM, and will send SIGKILL to that pid unless it looks again.
process.kill(first.worker.pid, "SIGKILL");
await polled(() => noted("first", "asked"));
process.kill(net.status.pid, "SIGSTOP");
const betweenSignals = await takeOver(first.left, "heir-of-leftover");
process.kill(net.status.pid, "SIGCONT");
await net.boss.request("procs.reap", {});

await net.killServer();
const ofDeadWorker = await takeOver(second.worker, "heir-of-worker");
await net.up();
await net.actor("second", "ended");
await polled(() => !processes.isAlive(second.left), 15_000);
// Its own child ends at another moment.
const procs = () => net.boss.request("procs", {});
await polled(async () => !(await procs()).some(({ ownerName }) => ownerName === "second"), 15_000);
const listed = await procs();
await net.close();
console.log(JSON.stringify({ betweenSignals: betweenSignals(), ofDeadWorker: ofDeadWorker(), listed }));
process.exit();
