import { join } from "node:path";
import { expect, test } from "vitest";
import { call, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist, isIn } from "../support/test-net.ts";
import { towerNet } from "../tower/real-net.ts";
import { eventually, startHost } from "./scratch-hosts.ts";
import { standInPis } from "./wrapped-pi.ts";

test("a child's pane closes though its result waits, and a pop stays out of a tab that only has its old tab's id", async () => {
  const net = await startNet({ ...towerNet({ reaper: { paneMinutes: 0.001 } }), up: false });
  const standIn = standInPis(net);
  await net.up();
  const host = await startHost(net, "herdr");
  const ownPanes = async () => (await host.panes()).filter(({ space }) => space === "app");
  const stuck = gate();
  const scout = call("subagent", { name: "eyes", agent: "scout", task: net.model.script(gate(say("unread"))) });
  const words = ["open", "workspace", net.repo(), "--label", "app", "--", net.model.script(scout, stuck)];
  await host.run([process.execPath, join(dist, "sb.cjs"), ...words], { cwd: net.home });
  await Promise.all([stuck.reached, net.actor("eyes", "running")]);
  expect(await ownPanes()).toHaveLength(2);
  await net.boss.request("actor.send", { who: "eyes", event: "interrupt" });
  await net.actor("eyes", "interrupted");
  await eventually(ownPanes).toHaveLength(1);
  expect(await net.log("eyes")).not.toContain("delivered");

  stuck.open();
  const { id, workspace } = await net.actor((actor) => actor.position === "main" && isIn(actor, "idle"));
  const [{ tab }] = await ownPanes();
  await net.boss.request("stash", { workspace });
  await host.crash();
  await host.start();
  await host.newSpace("app");
  await host.call("layout.apply", { workspace_id: "w2", root: { type: "pane", cwd: net.home } });
  expect((await ownPanes()).map((pane) => pane.tab)).toContain(tab);
  expect(await standIn(() => net.json("pop"))).toMatchObject([{ id, state: "back" }]);
  expect((await host.paneOf(id)).tab).not.toBe(tab);
});
