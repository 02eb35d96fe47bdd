import { expect, test } from "vitest";
import { call, gate, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { main, toolResults, towerNet, userText } from "./real-net.ts";

test("a run killed mid-turn, then the server killed mid-run: no event is lost, and no main opens twice", async () => {
  const net = await startNet(towerNet());
  const cwd = net.repo();
  const lead = await main(net, "lead", cwd);
  const open = call("boss_open_main", { request: "Fix the flaky login test", sender: "lead", label: "login" });
  const killed = gate();
  const restarted = gate(open);
  const last = gate(together(call("tower_reply", { to: "lead", message: "login has it" }), call("tower_done")));
  const isRetry = (request) => userText(request).includes("possibly handled");
  const script = net.model.script(open, (request) => (isRetry(request) ? restarted : killed)(request), last);
  const { id } = await lead.request("tower.call", { reply: true, message: `Somebody must fix login ${script}` });

  await killed.reached;
  process.kill((await net.actor(({ chart }) => chart === "run", "working")).pid, "SIGKILL");
  await restarted.reached;
  await lead.request("tower.call", { message: `Queued behind it ${net.model.script(call("tower_done"))}` });
  await net.killServer();
  restarted.open();
  await net.up();
  expect(toolResults(await last.reached)).toEqual(Array(2).fill(expect.stringContaining("login")));
  last.open();

  await net.model.request("Queued behind it");
  await net.actor("tower-app", "idle");
  const back = await net.agent("lead", { cwd, sessionId: lead.sessionId });
  await back.received("login has it");
  expect(back.messages.filter(({ content }) => content.includes(`in reply to ${id}`))).toHaveLength(1);
  const { runs, queue } = await net.json("tower", { cwd });
  expect([runs.map(({ outcome }) => outcome), queue]).toEqual([["failed", "done", "done"], []]);
  const mains = (await net.json("actor", "ls", "--all")).filter(({ position }) => position === "main");
  expect(mains.map(({ name }) => name).sort()).toEqual(["lead", "login"]);
  const hasTask = (request) => /\[sb task .*\nFix the flaky/.test(userText(request));
  await net.model.request(hasTask);
  expect(net.model.requests.filter(hasTask)).toHaveLength(1);
});
