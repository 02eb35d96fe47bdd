import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { atNoon, dispatch, ofChart, withPi } from "../fleet/support.ts";
import { bash, call, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { readSession } from "../support/pi.ts";

const callCost = 0.0045;
const isHeld = (pi, words, from) =>
  pi.event(({ statusKey, statusText }) => statusKey === "straw-boss-hold" && statusText?.includes(words), from);
const answer = (net, { id }, event) => net.boss.request("actor.send", { who: id, event });

test("sb cost equals pi's own figures, and a budget warns, pauses its agent at a turn's boundary and asks the boss", async () => {
  const net = await startNet({ config: { planFirst: false, budget: { dailyUsd: callCost * 2.4 } }, env: atNoon() });
  const usage = {
    input: 7,
    output: 0,
    cacheRead: 50,
    cacheWrite: 0,
    totalTokens: 57,
    cost: { input: 0, output: 0, cacheRead: 0.5, cacheWrite: 0, total: 0.5 },
  };
  const warming = net.write(
    "warm.js",
    `export default (pi) => pi.registerCommand("warm", { handler: () => pi.appendUsage({ kind: "cache_warm", provider: "p", model: "m", usage: ${JSON.stringify(usage)} }) });`,
  );
  const lead = await net.pi({ name: "lead", args: ["-e", warming, "--session-dir", "relative"] });
  const task = net.model.script(...Array(4).fill(bash("true")), say("done"));
  await lead.run(net.model.script(call("subagent", { name: "alpha", task })));
  const childCalls = () =>
    net.model.requests.filter(({ messages }) => messages[0].text.includes('You are "alpha"')).length;

  const budget = await ofChart(net, "budget", "exhausted");
  await lead.received("nearly used up");
  expect(await net.json("queue")).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining("is used up ($0.0135 of $0.0108)") }),
  );
  await net.killServer();
  await net.up();
  await lead.run("The boss's own session is not under that ceiling.");
  expect((await net.sb("budget")).stdout).toMatch(
    /the agents that the net starts +day +\$0.0135 of \$0.0108 +exhausted/,
  );
  expect(childCalls()).toBe(3);

  const from = lead.events.length;
  await answer(net, budget, "allowMore");
  await lead.received("alpha finished");
  await lead.event(({ type }) => type === "agent_settled", from);
  await lead.rpc("prompt", { message: "/warm" });
  const own = await lead.rpc("get_session_stats");
  const childs = readSession((await net.actor("alpha")).transcript).flatMap(({ message }) => message?.usage ?? []);
  const { rows, total } = await net.json("cost");
  expect(rows).toMatchObject([
    { label: "lead", cost: expect.closeTo(own.cost, 9), tokens: own.tokens.total, cacheRead: 50 },
    { label: "alpha", cost: expect.closeTo(callCost * 5, 9), calls: childs.length },
  ]);
  expect(total.cost).toBeCloseTo(
    childs.reduce((sum, { cost }) => sum + cost.total, own.cost),
    9,
  );

  const original = await lead.sessionFile();
  await lead.rpc("clone");
  await net.actor(({ id, transcript }) => id === lead.id && transcript !== original);
  await lead.run("A fork pays only for what is new.");
  for (const [by, count] of Object.entries({ task: 2, tab: 1, workspace: 1, day: 1, model: 2 })) {
    const report = await net.boss.request("cost", { by });
    expect([report.rows.length, report.total.cost]).toEqual([count, expect.closeTo(total.cost + callCost, 9)]);
  }
});

test("spend is counted by time and by scope, with tokens where the model has no price, and budgets can be changed", async () => {
  const net = await startNet({ env: atNoon() });
  const transcript = net.write("session.jsonl", "");
  const agent = await net.agent("solo", { transcript });
  const holds = [];
  agent.client.onPush("hold", (hold) => holds.push(hold?.reason ?? null));
  const line = (at, input, total) =>
    `${JSON.stringify({ type: "message", timestamp: new Date(at), message: { role: "assistant", usage: { input, cost: { total } } } })}\n`;
  const now = Date.now();
  const last = line(now, 900, 0);
  appendFileSync(
    transcript,
    `${line(now - 40 * 86_400_000, 1, 4)}{"usage": torn\n${line(now - 1, 100, 1)}${last.slice(0, 30)}`,
  );
  expect((await net.boss.request("cost", {})).total).toMatchObject({ cost: 1, tokens: 100 });
  appendFileSync(transcript, last.slice(30));
  expect((await net.boss.request("cost", { since: "all" })).total).toMatchObject({
    cost: 5,
    tokens: 1001,
    unpricedTokens: 900,
  });
  expect((await net.boss.request("cost", { since: now })).total).toMatchObject({ cost: 0, tokens: 900 });

  expect(await net.json("budget", "set", "agent", "solo", "--usd", "6", "--total")).toMatchObject({ state: "warned" });
  expect((await net.boss.request("queue", {}))[0].text).toContain("nearly used up: $5.00 of $6.00");
  const { id } = await net.json("budget", "set", "workspace", "--tokens", "500");
  await answer(net, { id }, "keepPaused");
  await net.boss.request("budget.remove", { scope: "workspace" });
  await agent.request("agent.turn", { answered: true });
  expect(holds).toEqual([expect.stringContaining("the budget of the workspace"), null]);
  await expect(agent.request("budget.set", { scope: "net", usd: 99 })).rejects.toThrow("only for: boss");
  expect(await net.sb("budget", "set", "net")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("give --usd"),
  });

  // Another package's subagent may start one of its own.
  const childs = net.write("child.jsonl", "");
  await agent.request("neighbour.launched", { name: "child", transcript: childs });
  const env = { PI_SUBAGENT_ID: "child", PI_SUBAGENT_SESSION: childs };
  const child = await net.agent("child", { transcript: childs, env });
  const grandchilds = net.write("grandchild.jsonl", line(now, 1, 2));
  await child.request("neighbour.launched", { name: "grandchild", transcript: grandchilds });
  expect((await net.boss.request("cost", { agent: "solo", since: "all" })).total.cost).toBe(7);
  expect(await net.boss.request("budget", {})).toContainEqual(
    expect.objectContaining({ label: "solo", state: "exhausted" }),
  );

  await agent.request("session.quit", {});
  await net.actor(agent.id, "quit");
  await net.agent("solo");
  expect((await net.boss.call("budget", {}, { text: true })).text).toContain("solo (gone)");
  await expect(net.boss.request("budget.remove", { scope: "workspace", who: "solo" })).rejects.toThrow(
    "no such workspace",
  );
  await net.boss.request("budget.remove", { scope: "agent", who: "solo" });
  expect(await net.sb("cost", "--since", "soon")).toMatchObject({ code: 2 });
});

test("a message loop and a spawn storm trip their breakers, and sb pause holds tool calls until sb resume", async () => {
  const net = await startNet({ config: { planFirst: false, breakers: { exchanges: 4, spawns: 3 } } });
  // First, since the net starts its children with the pi that has joined it, once one has.
  const lead = await net.agent("lead", { env: withPi(net, "exec sleep 600") });
  for (const name of ["a", "b", "c"]) await dispatch(lead, name, "Work");
  const breaker = await ofChart(net, "breaker", "tripped");
  expect(breaker.attention.text).toContain("lead started 3 subagents");
  await net.actor(({ name, pid }) => name === "c" && pid);
  await answer(net, breaker, "stop");
  for (const name of ["a", "b", "c"]) await net.actor(name, "interrupted");

  const [ping, pong] = await Promise.all([net.pi({ name: "ping" }), net.pi({ name: "pong" })]);
  net.model.otherwise = ({ messages }) => {
    const to = messages.at(-1).text.match(/from member "(\w+)"/)?.[1];
    return to ? call("boss_send", { to, message: "Thank you!" }) : say("ok");
  };
  const sent = async () => (await net.boss.request("messages", {})).filter(({ kind }) => kind === "message").length;
  await ping.rpc("prompt", { message: net.model.script(call("boss_send", { to: "pong", message: "Hello" })) });

  const first = await ofChart(net, "breaker", "tripped");
  expect(first.attention.text).toMatch(/p.ng and p.ng sent 4 messages to and fro/);
  await Promise.all([isHeld(ping, "message loop"), isHeld(pong, "message loop")]);
  expect(await sent()).toBe(4);
  await answer(net, first, "continue");
  const second = await net.actor(({ chart, id }) => chart === "breaker" && id !== first.id && id !== breaker.id);
  await Promise.all([net.actor("ping", "working"), net.actor("pong", "working")]);
  await answer(net, second, "stop");
  await Promise.all([net.actor("ping", "interrupted"), net.actor("pong", "interrupted")]);
  expect(await sent()).toBe(8);

  net.model.otherwise = () => say("ok");
  const thinking = gate(bash("cat flag"));
  const run = ping.run(net.model.script(thinking));
  await thinking.reached;
  const from = ping.events.length;
  await net.json("pause");
  await isHeld(ping, "until sb resume");
  await isHeld(pong, "until sb resume");
  await pong.rpc("new_session");
  await pong.rpc("prompt", { message: "In a new session" });
  await net.actor(pong.id, "working");
  thinking.open();
  await ping.event(({ type }) => type === "tool_execution_start", from);
  expect((await net.sb("status")).stdout).toContain("The whole net is paused.");
  net.write("flag", "written during the pause");
  expect(JSON.stringify(net.model.requests)).not.toContain("In a new session");
  await net.json("resume");
  await net.model.request("In a new session");
  expect(await run).toMatchObject([{ text: "written during the pause" }]);

  await net.boss.request("pause", {});
  const asked = await net.boss.call("head", { text: "What now?" }, { text: true });
  expect(asked.text).toContain("It answers once sb pause, a budget or a breaker no longer holds it");
});

test("agents that meet a 429 are shown as limited and resume by themselves, one after the other", async () => {
  const usageLimits = { firstWaitSeconds: 0.05, staggerSeconds: 0.5 };
  const net = await startNet({ config: { planFirst: false, usageLimits }, settings: { retry: { enabled: false } } });
  const [lead, beta] = await Promise.all([net.agent("lead"), net.pi({ name: "beta" })]);
  const names = ["alpha", "beta"];
  const both = Promise.withResolvers();
  const tries = { alpha: 0, beta: 0 };
  net.model.otherwise = async ({ messages }) => {
    const name = messages[0].text.includes('You are "alpha"') ? "alpha" : "beta";
    if (++tries[name] > (name === "alpha" ? 2 : 1)) return say("All done");
    if (tries.alpha && tries.beta) both.resolve();
    await both.promise;
    return { fail: { status: 429, message: "Rate limit reached", headers: { "retry-after": "1" } } };
  };
  await dispatch(lead, "alpha", "Work");
  const betasRun = beta.run("Work");

  const [limits, untils] = [[], []];
  for (const name of names) {
    const limit = await net.actor(`usage limit of ${name}`);
    expect(limit).toMatchObject({
      parent: (await net.actor(name)).id,
      task: expect.stringContaining("a limit of scripted"),
    });
    limits.push(limit.id);
    untils.push((await net.boss.request("actor.show", { who: limit.id })).context.until);
  }
  expect(Math.abs(untils[0] - untils[1])).toBeGreaterThanOrEqual(500);
  expect((await lead.received("alpha finished")).content).toContain("All done");
  await betasRun;
  for (const id of limits) await net.actor(id, "lifted");
  expect(await net.log("usage limit of beta")).toEqual(["created", "due", "answered"]);
  expect(await net.log("usage limit of alpha")).toEqual(["created", "due", "hit", "due", "answered"]);

  const from = beta.events.length;
  const weekly = { fail: { status: 429, message: "You have hit your usage limit. Try again in ~90 min." } };
  await beta.rpc("prompt", { message: net.model.script(weekly) });
  await isHeld(beta, "waits out a limit", from);
  const { id } = await net.actor(({ chart, id }) => chart === "limit" && !limits.includes(id));
  expect((await net.boss.request("actor.show", { who: id })).context.waitMs).toBe(90 * 60_000);
  await beta.rpc("abort");
  await net.actor(id, "dropped");
});
