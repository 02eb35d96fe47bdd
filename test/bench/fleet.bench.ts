import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { platform } from "../../src/procs/platform.ts";
import { dispatch, withPi } from "../fleet/support.ts";
import { withNet } from "./load.ts";
import { figure, interleaved, timed } from "./measure.ts";

const run = promisify(execFile);
const row = (what, against, { baseline, ours }) => ({
  what,
  baseline: `${against}: ${figure(baseline, "ms")}`,
  ours: `${figure(ours, "ms")} (${(ours / baseline).toFixed(2)}×)`,
});
const compared = (pairs, baseline, ours) =>
  interleaved(
    pairs,
    () => timed(baseline),
    () => timed(ours),
  );

async function slot(net) {
  const times = await compared(
    15,
    () => run(process.execPath, ["-e", "0"], { env: net.env }),
    () => net.sb("slot", "--", "true"),
  );
  return row("`sb slot -- true`, whole process", "`node -e 0`", times);
}

async function scan() {
  const sleepers = Array.from({ length: 500 }, () => spawn("sleep", ["60"], { stdio: "ignore" }));
  const times = await compared(
    9,
    () => run("ps", ["axeww"], { maxBuffer: 1 << 28 }),
    () => platform.list(),
  );
  for (const sleeper of sleepers) sleeper.kill();
  return row("One look for leftovers among 500 processes", "`ps axeww`", times);
}

/** A month of 100 agents, each with 20 model calls a day. */
async function spend(net) {
  const line = (at) =>
    `${JSON.stringify({ type: "message", timestamp: new Date(at), message: { model: "m", usage: { input: 1000, cost: { total: 0.01 } } } })}\n`;
  const month = Array.from({ length: 600 }, (_, call) => line(Date.now() - call * 72 * 60_000))
    .reverse()
    .join("");
  const agents = [];
  for (let index = 0; index < 100; index++) {
    agents.push(await net.agent(`a${index}`, { transcript: net.write(`sessions/${index}.jsonl`, month) }));
  }
  await net.boss.request("cost", {});
  const [agent] = agents;
  let turns = 0;
  const turn = await compared(
    60,
    () => agent.request("agent.report", { activity: turns++ % 2 ? "idle" : "working", dialog: null }),
    () => {
      net.write("sessions/0.jsonl", line(Date.now()), { flag: "a" });
      return agent.request("agent.turn", { answered: true });
    },
  );
  return [
    row("Booking a turn, which the next one waits for", "one durable event", turn),
    row(
      "`sb cost` over 60,000 calls of 100 agents",
      "`sb actor ls`",
      await compared(
        7,
        () => net.sb("actor", "ls"),
        () => net.sb("cost"),
      ),
    ),
  ];
}

async function verdict(net) {
  const files = Object.fromEntries(
    Array.from({ length: 10_000 }, (_, index) => [`d${index % 100}/f${index}`, `${index}`]),
  );
  const lead = await net.agent("lead", { cwd: net.repo("large", files), env: withPi(net, "") });
  const { path } = (await dispatch(lead, "alpha", "Work")).worktree;
  await net.actor("alpha", "ended");
  if (!existsSync(path)) throw new Error("no worktree was made");
  const status = () => run("git", ["--no-optional-locks", "status"], { cwd: path, env: net.env });
  const times = await compared(7, status, () => net.boss.request("reap", { dryRun: true }));
  return row("The reaper's verdict on a worktree of 10,000 files", "`git status`", times);
}

export default async function fleet() {
  return withNet({ config: { planFirst: false } }, async (net) => {
    await net.watch();
    return [await slot(net), await scan(), ...(await spend(net)), await verdict(net)];
  });
}
