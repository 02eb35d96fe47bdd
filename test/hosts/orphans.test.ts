import { expect, test } from "vitest";
import { rehomeOrphanedResults } from "../../actors/hosts/orphans.ts";
import { gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { playedNet } from "../tower/played-net.ts";
import { main, towerNet } from "../tower/real-net.ts";

test("the result of a launcher that stays away goes to its tab's main", async () => {
  const net = await startNet(towerNet({ orphanWaitMinutes: 0 }));
  const [cwd, env] = [net.repo(), { STRAW_BOSS_TAB: "a" }];
  const chief = await main(net, "chief", cwd, env);
  const launcher = await net.agent("launcher", { cwd, env });
  const work = gate(say("The findings"));
  const facts = { model: null, models: [], trusted: null };
  await launcher.request("subagent.start", {
    name: "near",
    agent: "scout",
    task: net.model.script(work),
    launcher: facts,
  });
  await work.reached;
  await net.boss.request("session.leave", { who: launcher.id });
  work.open();

  expect((await chief.received("The findings")).content).toContain('its launcher "launcher" has ended');
  expect(await net.boss.request("tower", { workspace: "app" })).toMatchObject({ queue: [], runs: [] });
});

test("in a tab without a main it wakes the tower, once the launcher has had its time", async () => {
  const net = playedNet();
  rehomeOrphanedResults(net, { waitMs: 600_000, towerOf: (workspace) => net.towers.open(workspace).id });
  const launcher = net.main("launcher");
  launcher.quit();
  const from = { role: "subagent", id: "a-child", name: "alone" };
  net.mail.post({ from, to: launcher.id, kind: "result", wakes: true, text: "The findings" });
  await net.pass(9);
  expect(await net.starting()).toEqual([]);
  await net.pass(1);
  expect((await net.run("tower-app")).text).toMatch(/its launcher "launcher" has ended.*The findings/s);
});
