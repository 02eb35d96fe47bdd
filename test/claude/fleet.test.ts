import { appendFileSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeCost, claudePrices } from "../../src/spend/claude-prices.ts";
import { ofChart } from "../fleet/support.ts";
import { startNet } from "../support/net.ts";
import { root } from "../support/pi.ts";
import { isIn } from "../support/test-net.ts";
import { payloadOf, replayer, silence } from "./replayer.ts";

const answer = (id, usage, { model = "claude-opus-5-6", at = new Date() } = {}) =>
  `${JSON.stringify({ type: "assistant", timestamp: at, message: { id, model, usage } })}\n`;

/** Sends events as the hook does, without a process for each. */
function events(net, changes) {
  const input = (name, more) => ({ payload: JSON.parse(payloadOf(net, name, { ...changes, ...more })), ticket: "t" });
  return (name, more) => net.boss.request("claude.event", input(name, more));
}

test("the prices are those of pi's catalogue", () => {
  const file = join(root, "node_modules/@earendil-works/pi-ai/dist/providers/data/anthropic.json");
  const models = Object.values(JSON.parse(readFileSync(file, "utf8"))).flatMap(Object.values);
  const million = { input: 1e6, output: 2e6, cacheRead: 3e6, cacheWrite: 4e6 };
  const thousand = { input: 1e3, output: 2e3, cacheRead: 3e3, cacheWrite: 4e3 };
  for (const { id, cost } of models.filter(({ id }) => claudePrices[id.replace("claude-", "")])) {
    const sumAt = (rates) => rates.input + 2 * rates.output + 3 * rates.cacheRead + 4 * rates.cacheWrite;
    const wanted = sumAt(cost.tiers?.at(-1) ?? cost);
    expect(claudeCost(id, thousand, 0) * 1000, id).toBeCloseTo(sumAt(cost));
    for (const name of [id, `${id}-20270101`, `eu.anthropic.${id}-v1:0`])
      expect(claudeCost(name, million, 0), name).toBeCloseTo(wanted);
  }
  expect(claudeCost("claude-opus-5", million, 4e6) - claudeCost("claude-opus-5", million, 0)).toBeCloseTo(15);
});

test("each answer is booked once, with its subagents' and wherever its file moves, and Claude Code's own total adds what no line holds", async () => {
  const net = await startNet();
  net.repo();
  const transcript = net.write("c/one.jsonl", answer("a", { input_tokens: 1e6, output_tokens: 1 }));
  const send = events(net, { transcript_path: transcript });
  const total = async () => (await net.boss.request("cost", { since: "all" })).total;
  await send("SessionStart");
  expect(await total()).toMatchObject({ calls: 1, tokens: 1e6 + 1 });
  appendFileSync(transcript, `${answer("a", { input_tokens: 1e6, output_tokens: 1e5 })}{"usage": cut short\n`);
  net.write("c/one/subagents/agent-x.jsonl", answer("b", { input_tokens: 500 }, { model: "claude-new-9" }));
  expect(await total()).toMatchObject({ calls: 2, cost: expect.closeTo(6), tokens: 1_100_500, unpricedTokens: 500 });

  await send("SessionEnd", { reason: "other" });
  const modelUsage = { any: { inputTokens: 1_000_600, outputTokens: 1e5 } };
  const own = `${JSON.stringify({ type: "cost-state", sessionId: "one", totalCostUSD: 6.5, modelUsage })}\n`;
  appendFileSync(transcript, own + own);
  expect(await total()).toMatchObject({ cost: expect.closeTo(6.5), tokens: 1_100_600 });

  const fork = net.write("c/two.jsonl", readFileSync(transcript));
  await send("SessionStart", { session_id: "two", source: "fork", transcript_path: fork });
  appendFileSync(fork, answer("c", { input_tokens: 250_000 }));
  expect((await total()).cost).toBeCloseTo(7.5);

  const name = `${crypto.randomUUID()}.jsonl`;
  const third = {
    session_id: "three",
    transcript_path: net.write(`c/${name}`, answer("d", { input_tokens: 250_000 })),
  };
  await send("UserPromptSubmit", third);
  const moved = net.write(`in-worktree/${name}`, "");
  renameSync(third.transcript_path, moved);
  appendFileSync(moved, answer("e", { input_tokens: 250_000 }));
  await send("PostToolUse Bash", { ...third, transcript_path: moved });
  expect((await total()).cost).toBeCloseTo(9.5);
});

test("a pause holds a tool call and a budget the next request, a heavy command takes a slot, and a limit is waited out", async () => {
  const config = { slots: { max: 1, heavy: ["make"] }, usageLimits: { firstWaitSeconds: 600 } };
  const net = await startNet({ config });
  const hook = replayer(net);
  const transcript = net.write("c/one.jsonl", "");
  const send = events(net, { transcript_path: transcript });
  const batch = { hook_event_name: "PostToolBatch" };
  await send("UserPromptSubmit");
  const { id } = await net.actor("app", "working");

  await net.boss.request("pause", {});
  expect([await send("PreToolUse Bash"), await send("UserPromptSubmit")]).toMatchObject([
    { held: true },
    { held: true },
  ]);
  const make = { tool_input: { command: "make all" }, transcript_path: transcript };
  const waiting = hook("PreToolUse Bash", make);
  const slot = await ofChart(net, "slot", "waiting");
  expect(waiting.child.exitCode).toBe(null);
  await net.boss.request("resume", {});
  expect(await waiting).toEqual(silence);
  expect((await net.boss.request("slots", {})).slots).toMatchObject([{ label: "make", state: "holding", by: "app" }]);
  await send("PostToolUse Bash", make);
  await net.actor(slot.id, "released");

  const slotsTaken = async () => (await net.boss.request("slots", {})).slots.length;
  await send("PreToolUse Bash", { ...make, agent_id: "in-background" });
  await send("Stop", { background_tasks: [{ status: "running" }] });
  expect(await slotsTaken()).toBe(1);
  await send("Stop");
  expect(await slotsTaken()).toBe(0);

  await net.boss.request("budget.set", { scope: "agent", who: id, usd: 3 });
  expect(await send("Stop", batch)).toEqual({ output: null });
  appendFileSync(transcript, answer("a", { input_tokens: 1e6 }));
  expect(await send("Stop", batch)).toMatchObject({ held: true });
  expect(await send("PreToolUse Bash")).toEqual({ output: null });
  await net.boss.request("budget.remove", { scope: "agent", who: id });

  const listening = hook("UserPromptSubmit", {}, { args: ["--listen"] });
  const limited = { error: "rate_limit", last_assistant_message: "API Error: Request rejected (429)" };
  for (const failure of [{}, limited]) await send("StopFailure", { ...failure, agent_id: "in-background" });
  const isNow = async (state) => isIn(await net.boss.request("actor.show", { who: id }), state);
  expect(await isNow("idle")).toBe(true);
  await send("StopFailure", limited);
  const limit = await ofChart(net, "limit", "limited");
  expect([limit.task, await net.boss.request("queue", {})]).toEqual([expect.stringContaining("Claude Code"), []]);
  await net.boss.request("actor.send", { who: limit.id, event: "retry" });
  expect(await listening).toMatchObject({ code: 2, stderr: expect.stringContaining("It should have lifted") });
  await send("Stop");
  await net.actor(limit.id, "lifted");

  await send("StopFailure", limited);
  const again = await ofChart(net, "limit", "limited");
  await net.boss.request("actor.send", { who: id, event: "interrupt" });
  await Promise.all([net.actor(again.id, "dropped"), net.actor(id, "interrupted")]);

  // Without a pane its hooks end a turn that is stopped, and no later one.
  const stop = () => net.boss.request("actor.stop", { who: id });
  const ended = { output: { continue: false } };
  await send("UserPromptSubmit");
  await stop();
  await net.killServer();
  await net.up();
  expect((await send("PreToolUse Bash")).output.hookSpecificOutput.permissionDecision).toBe("deny");
  expect(await send("Stop", batch)).toMatchObject(ended);
  await net.boss.request("pause", {});
  expect(await send("UserPromptSubmit")).toMatchObject({ held: true });
  await stop();
  expect(await send("UserPromptSubmit")).toMatchObject(ended);
  // A stop does not outlast its prompt.
  await send("UserPromptSubmit");
  await stop();
  expect(await send("UserPromptSubmit", { prompt_id: "later" })).toMatchObject({ held: true });

  // Escape takes a held prompt back, which only the end of its hook shows.
  const pressed = new AbortController();
  const payload = JSON.parse(payloadOf(net, "UserPromptSubmit", { prompt_id: "later", transcript_path: transcript }));
  const takenBack = net.boss.request("claude.wait", { payload }, { signal: pressed.signal }).catch(() => {});
  expect(await isNow("working")).toBe(true);
  pressed.abort();
  await takenBack;
  await net.until(() => isNow("interrupted"));

  // At rest behind a hold, it is not woken by the mail that waited.
  await send("Stop");
  await (await net.agent("ada")).request("send", { to: id, message: "Thank you!" });
  await stop();
  expect(await isNow("interrupted")).toBe(true);
});

test("a worktree in use is not removed, a hung call is reported though the budget is spent, and a turn that ended unheard is no stall", async () => {
  const net = await startNet({ config: { stalls: { quietMinutes: 60, toolMinutes: 0.005 } } });
  net.git(net.repo(), "worktree", "add", "../other");
  await net.agent("ada", { cwd: join(net.home, "other") });
  const transcript = net.write(".claude/projects/app/one.jsonl", answer("a", { input_tokens: 9 }));
  const send = events(net, { transcript_path: transcript });
  await send("UserPromptSubmit");
  const { output } = await send("PreToolUse Bash", { tool_input: { command: "git worktree remove ../other" } });
  expect(output.hookSpecificOutput).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("ada"),
  });

  await net.boss.request("budget.set", { scope: "net", tokens: 1 });
  await send("PreToolUse Bash");
  const stall = await ofChart(net, "stall", "withBoss");
  expect(stall.attention.text).toContain("app has been in one Bash call");

  const { id, pid } = await net.actor("app");
  net.write(`.claude/sessions/${pid}.json`, JSON.stringify({ status: "idle", sessionId: "one" }));
  await Promise.all([net.actor(id, "idle"), net.actor(stall.id, "over")]);

  // Claude Code calls itself idle beside its background work too.
  await net.boss.request("budget.remove", { scope: "net" });
  await send("UserPromptSubmit");
  await send("Stop", { background_tasks: [{ status: "running" }], session_crons: [{}] });
  const inBackground = () => net.actor(({ task }) => task?.includes("for its background work"), "withBoss");
  const first = await inBackground();
  // That work may be a subagent, which the budget holds.
  await net.boss.request("budget.set", { scope: "net", tokens: 1 });
  await net.actor(first.id, "over");
  await net.boss.request("budget.remove", { scope: "net" });
  const next = await inBackground();
  await send("Stop", { session_crons: [{}] });
  await net.actor(next.id, "over");
});
