import { execFileSync } from "node:child_process";
import { call, together } from "../support/model.ts";
import { main, towerNet } from "../tower/real-net.ts";
import { withNet } from "./load.ts";
import { ratioRow } from "./measure.ts";

/** 70% milestones and notices, 20% claims and cars, 10% blocked. A day is this ten times, shared among four mains. */
const pattern = `milestone notice milestone claim milestone milestone blocked notice milestone clash
  milestone notice car milestone milestone claim notice milestone blocked milestone`.split(/\s+/);
const trace = Array(10).fill(pattern).flat();
/** Every fourth blocked call makes the tower hand a main work, so that main's next milestone wakes it too. */
const handsOverEvery = 4;

export default () =>
  withNet(towerNet(), async (net) => {
    await net.watch();
    const cwd = net.repo();
    await net.json("train", "init", "--check", "true", { cwd });
    const leads = await Promise.all([0, 1, 2, 3].map((index) => main(net, `lead-${index}`, cwd)));
    await leads[0].request("claims.change", { claim: ["lock:deploy"] });
    net.model.otherwise = () => call("tower_done");
    let blocked = 0;
    const acts = {
      milestone: (lead, n) => lead.request("tower.call", { why: "milestone", message: `Step ${n} is done` }),
      notice: (lead, n) => lead.request("broadcast", { scope: "towers", message: `Notice ${n}` }),
      claim: (lead, n) => lead.request("claims.change", { claim: [`src/${n}.ts`] }),
      async clash() {
        await leads[1].request("claims.change", { claim: ["lock:deploy"] });
        await leads[1].request("claims.change", { release: ["lock:deploy"] });
      },
      async car(lead, n) {
        const commit = net.git(cwd, "commit-tree", "-p", "main", "-m", `Car ${n}`, treeWith(net, cwd, `${n}.txt`));
        net.git(cwd, "branch", `car-${n}`, commit);
        await lead.request("train.car", { action: "add", branch: `car-${n}` });
        await net.json("train", "depart", { cwd }).catch(() => {});
        await net.json("train", "wait", { cwd });
      },
      blocked(lead, n) {
        const steps = [call("tower_reply", { to: `lead-${n % 4}`, message: "Go on" }), call("tower_done")];
        if (blocked++ % handsOverEvery === 0)
          steps.unshift(call("tower_reply", { to: `lead-${(n + 1) % 4}`, message: "Help" }));
        return lead.request("tower.call", { reply: true, message: `Stuck ${net.model.script(together(...steps))}` });
      },
    };
    for (const [n, act] of trace.entries()) {
      await acts[act](leads[n % 4], n);
      // No two events share a run, as they would in a busy hour.
      await net.until(async () =>
        (await net.boss.request("actor.show", { who: "tower-app" })).states.includes("open.work.idle"),
      );
    }
    const runs = [...net.views.values()].filter(({ chart }) => chart === "run").length;
    const what = `Tower runs over a day's mix of ${trace.length} events, against a run for each`;
    return [ratioRow({ what, baseline: trace.length, ours: runs, unit: "runs", atMost: 0.15 })];
  });

/** The base branch's tree with one more file, made without touching the checkout. */
function treeWith(net, cwd, name) {
  const entry = `100644 blob ${net.git(cwd, "rev-parse", "main:README.md")}\t${name}`;
  const input = `${net.git(cwd, "ls-tree", "main")}\n${entry}\n`;
  return execFileSync("git", ["mktree"], { cwd, env: net.env, input, encoding: "utf8" }).trim();
}
