import { execFile } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { atNoon } from "../fleet/support.ts";
import { bash, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { piCli } from "../support/pi.ts";

const callCost = 0.0045;

const entry = (total, at = Date.now()) =>
  JSON.stringify({ type: "message", timestamp: new Date(at), message: { usage: { input: 1, cost: { total } } } });

test("a one-shot run in an agent's shell stays out of the net, spends on that agent's account, and is held with it", async () => {
  const net = await startNet({ env: atNoon() });
  const agent = await net.agent("solo");
  const shell = { STRAW_BOSS_TOKEN: agent.token, PI_SESSION_ID: agent.sessionId };
  const spent = async () => (await net.boss.request("cost", { agent: "solo" })).total.cost;
  await net.boss.request("budget.set", { scope: "agent", who: "solo", usd: callCost / 2 });

  const args = [piCli, "--no-session", "-p", net.model.script(bash("true"), say("done"))];
  const pi = execFile(process.execPath, args, { cwd: net.home, env: { ...net.env, ...shell } });
  const exited = once(pi, "exit");
  net.onClose(() => pi.kill("SIGKILL"));
  pi.stdin.end();
  expect((await once(pi.stderr, "data"))[0]).toContain("the budget of solo is used up");
  await net.killServer();
  await net.up();
  expect([net.model.requests.length, await spent()]).toEqual([1, expect.closeTo(callCost, 9)]);
  await net.boss.request("budget.remove", { scope: "agent", who: "solo" });
  expect([(await exited)[0], await spent()]).toEqual([0, expect.closeTo(callCost * 2, 9)]);

  // What is sent again counts once, and what a resumed file held before does not count. A tool reports its own runs.
  const { client } = await net.connect({ env: shell });
  const { client: ofTool } = await net.connect({ env: { STRAW_BOSS_TOKEN: agent.token } });
  const report = (input, by = client) => by.request("oneShot.report", { program: "pi", transcript: null, ...input });
  const run = crypto.randomUUID();
  for (const lines of [[entry(1)], [entry(1), entry(2)]]) await report({ unsaved: { run, skipped: 0, lines } });
  const since = Date.now();
  await report({ transcript: net.write("resumed.jsonl", `${entry(100, since - 1)}\n${entry(4, since)}\n`), since });
  // A script that deletes its session file, and makes it anew.
  const anew = {
    transcript: net.write("resumed.jsonl", `${entry(8, since + 1)}\n`),
    since: since + 1,
    isNew: true,
  };
  for (const again of [anew, anew]) await report(again);
  await report({ transcript: net.write("of-tool.jsonl", `${entry(100)}\n`) }, ofTool);

  const message = { id: "a", model: "claude-opus-5-6", usage: { input_tokens: 2e6 } };
  const transcript = net.write("c.jsonl", `${JSON.stringify({ type: "assistant", timestamp: new Date(), message })}\n`);
  await report({ program: "claude", transcript });
  expect(await spent()).toBeCloseTo(23 + callCost * 2, 9);
  expect((await net.boss.request("actor.ls", { all: true })).filter(({ position }) => position)).toHaveLength(1);
});
