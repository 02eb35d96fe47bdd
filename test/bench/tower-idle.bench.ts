import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../support/model.ts";
import { main, towerNet } from "../tower/real-net.ts";
import { residentMegabytes, withNet } from "./load.ts";
import { figure, ratioRow } from "./measure.ts";

const seconds = 25;

/** Of all its threads, to the nanosecond. Linux only. */
const cpuSeconds = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8").split(" ")[0]) / 1e9)
    .reduce((sum, time) => sum + time);

export default () =>
  withNet(towerNet({ towerRuns: { spare: true } }), async (net) => {
    await net.watch();
    const repos = Array.from({ length: 10 }, (_, index) => net.repo(`app-${index}`));
    await Promise.all(
      Array.from({ length: 89 }, (_, index) => net.agent(`agent-${index}`, { cwd: repos[index % 10] })),
    );
    const pi = await net.pi({ cwd: repos[0] });
    await pi.run("Hello");
    const withoutTowers = residentMegabytes(net.status.pid);
    for (const [index, repo] of repos.entries()) {
      const lead = await main(net, `lead-${index}`, repo);
      await lead.request("tower.call", { message: net.model.script(call("tower_done")) });
      await net.actor(({ chart, workspace, ended }) => chart === "run" && workspace === repo && ended);
    }
    const spare = await net.actor(({ chart }) => chart === "run", "spare.ready");
    // V8 tidies its heap once, some seconds after a process has gone quiet.
    await sleep(20_000);

    const used = () => cpuSeconds(net.status.pid) + cpuSeconds(spare.pid);
    const [before, requests] = [used(), net.model.requests.length];
    await sleep(seconds * 1000);
    const [share, calls] = [((used() - before) / seconds) * 100, net.model.requests.length - requests];
    const towers = residentMegabytes(spare.pid) + Math.max(0, residentMegabytes(net.status.pid) - withoutTowers);
    return [
      {
        what: "Idle net of 100 agents and 10 towers: the server and the spare",
        ours: `${calls} model calls, ${figure(share, "%")} of a core`,
        target: "none, < 0.2 %",
        met: calls === 0 && share < 0.2,
      },
      ratioRow({
        what: "Memory of 10 idle towers (the spare, and the server's growth), against one idle pi",
        baseline: residentMegabytes(pi.pid),
        ours: towers,
        unit: "MB",
        atMost: 1.5,
      }),
    ];
  });
