import { execFile } from "node:child_process";
import { join } from "node:path";
import { startHost } from "../hosts/scratch-hosts.ts";
import { piCli } from "../support/pi.ts";
import { dist, TestNet } from "../support/test-net.ts";
import { towerNet } from "../tower/real-net.ts";
import { figure, interleaved, timed } from "./measure.ts";

const pairs = 7;

/** The baseline is the same kind of pi, started cold in the same place, with Straw Boss off. */
async function row(kind) {
  const net = new TestNet(towerNet());
  await net.start();
  try {
    const cwd = net.repo();
    const host = kind === "headless" ? null : await startHost(net, kind);
    if (host) await host.run([process.execPath, join(dist, "sb.cjs"), "open"], { cwd });
    else await net.sb("open", { cwd });
    const { workspace } = await net.actor("app", "main");
    const untilAsked = (start) => async () => {
      const word = crypto.randomUUID();
      let end;
      const ms = await timed(() => {
        end = start(word);
        return net.model.request(word);
      });
      await (await end)();
      return ms;
    };
    const cold = untilAsked(async (word) => {
      if (host) {
        const pane = await host.run(["env", "STRAW_BOSS=off", process.execPath, piCli, word], { cwd });
        return () => host.kill(pane);
      }
      const options = { cwd, env: net.env };
      const ended = new Promise((resolve) =>
        execFile(process.execPath, [piCli, "-p", word], options, resolve).stdin.end(),
      );
      return () => ended;
    });
    const opened = untilAsked(async (word) => {
      const { id } = await net.json("open", "-w", workspace, word);
      return () => net.json("close", id).then(() => net.actor(id, "closed"));
    });
    const { baseline, ours } = await interleaved(pairs, cold, opened);
    const what = `sb open to the first model request, ${kind}`;
    return { what, baseline: figure(baseline, "ms"), ours: `${figure(ours, "ms")} (${(ours / baseline).toFixed(2)}×)` };
  } finally {
    await net.close();
  }
}

export default async function openTime() {
  const rows = [];
  for (const kind of ["headless", "tmux", ...(process.env.HERDR ? ["herdr"] : [])]) rows.push(await row(kind));
  return rows;
}
