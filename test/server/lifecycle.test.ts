import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { identify } from "../../src/procs/processes.ts";
import { statePaths } from "../../src/protocol/paths.ts";
import { StandingLine } from "../../src/protocol/standing-line.ts";
import { bash, call, gate, plan, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { readSession } from "../support/pi.ts";

test("however many race to start it there is one server, also after a crash and in a long path", async () => {
  const net = await startNet({ up: false });
  const race = async () => new Set((await Promise.all([1, 2, 3].map(() => net.json("up")))).map(({ pid }) => pid));
  expect(await net.sb("status", "--json")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('"running":false'),
  });
  const first = await race();
  expect(first.size).toBe(1);
  await net.watch();
  await net.killServer();
  const second = await race();
  expect(second.size).toBe(1);
  expect(second).not.toEqual(first);

  const deep = { env: { PI_CODING_AGENT_DIR: join(net.home, "a folder ".repeat(15)) } };
  const { pid } = await net.json("up", deep);
  expect(second.has(pid)).toBe(false);
  // Its socket lies in /tmp, which systems sweep.
  rmSync(statePaths(deep.env).socket);
  expect((await net.json("up", deep)).pid).not.toBe(pid);
  expect((await net.sb("stop", deep)).code).toBe(0);
});

test("the first pi starts the server, with no identity, and state and log give nothing away", async () => {
  const net = await startNet({ up: false });
  const env = { TMUX_PANE: "%1", HERDR_PANE_ID: "w1:p1", STRAW_BOSS_TAB: "one", API_KEY: "key-secret" };
  const pi = await net.pi({ name: "first", env, join: false });
  await net.serverStarted();
  await net.actor("first", "online");
  await net.boss.request("send", { to: "first", message: "word-secret" });
  await pi.received("word-secret");

  if (process.platform === "linux") {
    expect(readFileSync(`/proc/${net.status.pid}/environ`, "utf8")).not.toMatch(/STRAW_BOSS|TMUX|HERDR|AI_AGENT/);
  }
  const files = readdirSync(net.paths.state, { recursive: true }).map((file) => join(net.paths.state, file));
  expect([net.paths.state, ...files].filter((file) => statSync(file, { throwIfNoEntry: false })?.mode & 0o077)).toEqual(
    [],
  );
  const journal = JSON.stringify(await net.boss.request("actor.log", { who: "first" }));
  await net.sb("stop");
  const logs = (await net.sb("logs")).stdout;
  expect(logs).toContain("server started");
  expect(logs + journal).not.toContain("-secret");
  expect(readFileSync(net.paths.database, "latin1")).not.toContain("key-secret");
});

test("sb stop interrupts headless agents and sticks; pi works on, and after sb up the child resumes", async () => {
  const net = await startNet();
  const lead = await net.pi({ cwd: net.repo(), name: "lead" });
  const busy = gate();
  await lead.run(
    net.model.script(plan(), call("subagent", { name: "w", agent: "worker", task: net.model.script(busy) })),
  );
  await busy.reached;
  const { pid } = await net.actor("w", "running");

  expect((await net.sb("stop")).code).toBe(0);
  expect(identify(pid)).toBeNull();
  const late = await net.pi({ join: false });
  const [worked, refused] = await late.run(net.model.script(bash("sb up; echo fine"), call("boss_status")));
  expect(worked.text).toMatch(/the boss has stopped the server.*fine/s);
  expect(refused.text).toMatch(/^sb: the boss has stopped the server/);
  expect(existsSync(net.paths.socket)).toBe(false);

  await net.up();
  await lead.received("w was interrupted: the net was stopped");
  await lead.run(net.model.script(call("subagent_resume", { name: "w", message: net.model.script(say("All done")) })));
  expect(await lead.received("w finished")).toContain("All done");
  const { transcript } = await net.actor("w", "done");
  expect(readSession(transcript).filter(({ type }) => type === "session")).toHaveLength(1);

  // As in an uninstall: the stop outlasts the folder that held its marker.
  await late.quit();
  const from = lead.events.length;
  await net.sb("stop");
  await lead.event(({ statusText }) => statusText === "sb: stopped", from);
  rmSync(net.paths.state, { recursive: true });
  await lead.event(({ method }) => method === "setStatus", lead.events.length);
  expect((await lead.run(net.model.script(call("boss_status"))))[0].text).toMatch(/the boss has stopped the server/);
  expect(existsSync(net.paths.state)).toBe(false);
  expect(await lead.boss("up")).toContain("is running");
});

test("a start that fails touches the state folder, which does not keep other agents from backing off", async () => {
  const net = await startNet({ up: false });
  await net.sb("stop");
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  let downs = 0;
  const onDown = () => (++downs < 10 ? setImmediate(chmodSync, net.paths.state, 0o700) : line.close());
  const line = new StandingLine("", net.paths, { onDown });
  await line.keepUp();
  const pauses = timers.mock.calls.filter(([{ name }]) => name === "wake").map(([, ms]) => ms);
  expect(Math.max(...pauses)).toBeGreaterThan(10_000);
});

test("with the server hung, pi starts, does its work and quits", async () => {
  const net = await startNet();
  process.kill(net.status.pid, "SIGSTOP");
  try {
    const pi = await net.pi({ join: false });
    const [result] = await pi.run(net.model.script(bash("echo fine")));
    expect(result.text).toContain("fine");
    await pi.quit();
    expect(pi.process.exitCode).toBe(0);
  } finally {
    process.kill(net.status.pid, "SIGCONT");
  }
});

test("a restart on a wrong config, and a damaged, foreign or newer database, are refused by name", async () => {
  const net = await startNet();
  await net.agent("kept");
  const config = readFileSync(net.paths.config);
  net.write(net.paths.config, '{"planfirst": true}');
  await expect(net.boss.request("restart", {})).rejects.toThrow(/unknown key planfirst/);
  net.write(net.paths.config, config);
  await net.sb("stop");
  const { database } = net.paths;
  const good = readFileSync(database);
  const alter = (sql) => () => {
    const opened = new DatabaseSync(database);
    opened.exec(sql);
    opened.close();
  };
  const cases = [
    [() => writeFileSync(database, Buffer.from(good).fill(0x55, 4096, 4096 * 4)), /is damaged/],
    [alter("PRAGMA application_id = 7"), /not a Straw Boss database/],
    [alter("UPDATE actors SET context = '{'"), /is damaged/],
    [alter("PRAGMA user_version = 999"), /schema version 999, from a newer Straw Boss/],
  ];
  for (const [spoil, message] of cases) {
    spoil();
    const before = readFileSync(database);
    const { code, stderr } = await net.sb("up");
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).toContain(database);
    expect(readFileSync(database).equals(before)).toBe(true);
    writeFileSync(database, good);
  }
  await net.up();
  expect((await net.actor("kept")).position).toBe("member");
});
