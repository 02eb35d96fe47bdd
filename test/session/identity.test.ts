import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { watchQueue } from "../queue/watch-queue.ts";
import { bash, call, gate, plan } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { piCli } from "../support/pi.ts";
import { dist } from "../support/test-net.ts";
import { terminal } from "../support/tmux.ts";

const sessionsOf = async (net) =>
  (await net.boss.request("actor.ls", { all: true })).filter(({ chart }) => chart === "session");

test("of twenty that race in one tab one becomes main, and only /boss displaces it", async () => {
  const net = await startNet();
  const env = { STRAW_BOSS_TAB: "shared" };
  const racers = await Promise.all(Array.from({ length: 20 }, (_, index) => net.agent(`racer-${index}`, { env })));
  const outcomes = await Promise.allSettled(racers.map((racer) => racer.request("session.promote", {})));
  const winners = racers.filter((_, index) => outcomes[index].status === "fulfilled");
  expect(winners).toHaveLength(1);

  const pi = await net.pi({ name: "late", env });
  const [refused] = await pi.run(net.model.script(call("boss_promote")));
  expect(refused.text).toMatch(/^sb: this tab already has a main, racer-\d+/);
  expect(net.model.requests[0].tools).not.toContain("boss_duty");
  expect(await pi.boss()).toBe("late is this tab's main.");
  await winners[0].received("You are a member now");
  expect((await sessionsOf(net)).filter(({ position }) => position === "main")).toMatchObject([{ name: "late" }]);
  await pi.run("again");
  expect(net.model.requests.at(-1).tools).toContain("boss_duty");
  expect(net.model.requests.at(-1).messages[0].text).toContain("your tab's main");
});

test("role and id survive /new, resume and a restart of the server", async () => {
  const net = await startNet();
  const pi = await net.pi({ name: "lead" });
  const [promoted] = await pi.run(net.model.script(call("boss_promote"), plan()));
  expect(promoted.text).toBe("lead is this tab's main.");
  const before = await net.actor("lead", "planned");
  await net.json("restart");
  await net.watch();
  await net.actor(({ id, seq }) => id === pi.id && seq > before.seq, "online");

  await pi.rpc("new_session");
  await net.actor(({ id, transcript }) => id === pi.id && transcript !== before.transcript, "unplanned");
  await pi.run("a new conversation");
  const file = await pi.sessionFile();
  const twin = await net.pi({ args: ["--session", file], join: false });
  await twin.event(({ statusText }) => statusText?.includes("already in the net as lead"));
  await twin.kill();
  await pi.quit();
  await net.actor("lead", "quit");

  await net.pi({ args: ["--session", file] });
  expect(await sessionsOf(net)).toMatchObject([{ id: pi.id, position: "main", ended: false }]);
});

test("on a terminal: the hint, the footer, completion, /reload, and a lost terminal as a death", async () => {
  const net = await startNet();
  const screen = terminal(net, [process.execPath, piCli, "--name", "lead"], { cwd: net.repo(), columns: 130 });
  await screen.shows("Joined the Straw Boss net");
  await screen.shows("sb: lead · member");
  screen.type("/boss actor l");
  await screen.shows("Print an actor's journal");
  screen.keys("C-u");
  const enter = async (line) => {
    // Pasted, so that no completion list opens and takes the Enter.
    screen.type(`\u001b[200~${line}\u001b[201~`);
    screen.keys("Enter");
  };
  await enter("/boss");
  await screen.shows("sb: lead · main");
  const { id, seq } = await net.actor("lead", "main");
  await enter("/reload");
  await screen.shows("Reloaded");
  await net.actor((actor) => actor.id === id && actor.seq > seq, "online");

  const busy = gate();
  await enter(net.model.script(call("subagent", { name: "s", agent: "scout", task: net.model.script(busy) })));
  await busy.reached;
  await net.actor("lead", "commanding");
  screen.close();
  await net.actor("lead", "died");
  busy.open();
  await net.actor("s", "done");
  expect(await sessionsOf(net)).toMatchObject([{ id, position: "main" }]);
});

test("a session stays out by STRAW_BOSS=off, an ignored folder, or being one-shot, and its sb is not the boss", async () => {
  const net = await startNet({ config: { ignore: ["~/private"] } });
  net.write("private/deep/file", "");
  const pause = `node ${join(dist, "sb.cjs")} pause 2>&1`;
  const off = await net.pi({ env: { STRAW_BOSS: "off" }, join: false });
  expect((await off.run(net.model.script(bash(pause))))[0].text).toContain("you are outside the net");
  const secluded = await net.pi({ cwd: `${net.home}/private/deep`, join: false });
  await secluded.run("hello");
  const oneShot = promisify(execFile)(process.execPath, [piCli, "-p", "hello"], { cwd: net.home, env: net.env });
  oneShot.child.stdin.end();
  await oneShot;
  expect(net.model.requests.map(({ tools }) => tools.includes("subagent"))).toEqual([false, false, false, false]);

  const env = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_ENV_FILE: join(net.home, "shell.sh") };
  await net.sb("hook", { env, input: JSON.stringify({ hook_event_name: "SessionStart", session_id: "one" }) });
  const shell = ["-c", `. ${env.CLAUDE_ENV_FILE}; ${pause}; true`];
  expect(execFileSync("sh", shell, { env: net.env, encoding: "utf8" })).toContain("you are outside the net");
  expect(await net.boss.request("actor.ls", { all: true })).toEqual([]);

  // Brought in, a one-shot run has no terminal to ask in.
  const ask = net.model.script(call("boss_ask", { question: "Which store?" }));
  const options = { cwd: join(net.home, "private"), env: { ...net.env, STRAW_BOSS: "on" } };
  const queue = await watchQueue(net);
  const asking = promisify(execFile)(process.execPath, [piCli, "-p", ask], options);
  asking.child.stdin.end();
  await queue.answer(await queue.item("Which store?"), "SQLite");
  await Promise.all([asking, net.model.request("The boss answered: SQLite")]);

  const roamer = await net.pi({ name: "roamer" });
  await roamer.rpc("switch_session", { sessionPath: (await secluded.rpc("get_state")).sessionFile });
  await net.actor("roamer", "quit");
  expect((await roamer.run(net.model.script(bash(pause))))[0].text).toContain("you are outside the net");
});

test("activity tells working, waiting on the boss, failed and idle apart; /boss leave and join go out and in", async () => {
  const net = await startNet();
  const asks = net.write(
    "asks.js",
    `export default (pi) => pi.registerCommand("ask", { handler: (_, ctx) => ctx.ui.confirm("Sure?", "") });`,
  );
  // A prompt that is there before pi has joined waits under a pause too.
  await net.boss.request("pause", {});
  const pi = await net.pi({ name: "lead", args: ["-e", asks], join: false });
  const busy = gate({ fail: { status: 400, message: "no such model" } });
  await pi.rpc("prompt", { message: net.model.script(busy) });
  pi.id = (await net.actor("lead", "working")).id;
  await pi.event(({ statusText }) => statusText?.includes("until sb resume"));
  expect(net.model.requests).toEqual([]);
  await net.boss.request("resume", {});
  busy.open();
  await net.actor("lead", "failed");
  expect((await pi.run(net.model.script(bash("sb leave"))))[0].text).toContain("sb leave is only for: boss");
  await net.actor("lead", "idle");
  pi.write({ type: "prompt", message: "/ask" });
  await net.actor("lead", "waiting");
  const { id } = await pi.event(({ method }) => method === "confirm");
  pi.write({ type: "extension_ui_response", id, confirmed: true });
  expect((await net.actor("lead", "idle")).ended).toBe(false);

  await pi.boss("leave");
  await pi.run("hello");
  expect(net.model.requests.at(-1).tools).not.toContain("subagent");
  expect(await net.boss.request("actor.ls", {})).toEqual([]);
  await pi.boss("join");
  await pi.run("hello");
  expect(net.model.requests.at(-1).tools).toContain("subagent");
  expect(await net.boss.request("actor.ls", {})).toMatchObject([{ id: pi.id }]);

  await pi.boss("leave");
  await pi.kill();
  await net.actor(({ id, pid }) => id === pi.id && !pid);
  await expect(net.boss.request("session.join", { who: pi.id })).rejects.toThrow(/lead is not running/);
  expect((await net.log(pi.id)).at(-1)).toBe("join!not-running");
  expect(await net.boss.request("actor.ls", {})).toEqual([]);
});
