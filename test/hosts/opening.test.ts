import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PiFolders } from "../../src/launch/folders.ts";
import { identify } from "../../src/procs/processes.ts";
import { call, gate } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { toolResults, towerNet } from "../tower/real-net.ts";
import { Depot } from "../train/depot.ts";
import { eventually, startHost } from "./scratch-hosts.ts";
import { standInPis, wrapPi } from "./wrapped-pi.ts";

test("a tower opens a request once, within its limits, and closes only its own mains", async () => {
  const net = await startNet({ ...towerNet(), up: false });
  const standIn = standInPis(net);
  await net.up();
  const depot = new Depot(net, { check: "true" });
  const asker = await net.agent("asker", { cwd: depot.repo });
  await depot.add(depot.branches({ waiting: { "car.txt": "x" } }));
  const open = (request, sender, more) => call("boss_open_main", { request, sender, label: request, ...more });
  const close = (name) => call("boss_close_main", { name });
  const [midway, end] = [gate(open("docs", "asker")), gate(call("tower_done", { note: "done" }))];
  const steps = [
    ...[open("docs", "asker"), midway, open("more", "asker"), open("logs", "the boss", { duty: "standing" })],
    ...[open("third", "other"), open("", "", { role: "integrator" }), open("", "", { role: "train" })],
    ...[close("asker"), close("logs"), close("docs"), open("docs", "asker"), end],
  ];
  await asker.request("tower.call", { why: "blocked", message: net.model.script(...steps) });
  await midway.reached;
  await net.actor("docs", "idle");
  await net.json("restart");
  await net.watch();
  await net.until(async () => (await net.log("docs")).includes("connected"));
  const last = await standIn(() => {
    midway.open();
    return end.reached;
  });

  expect(toolResults(last)).toEqual([
    "Opened docs in app.",
    "This request is already with docs. Nothing more was opened.",
    expect.stringMatching(/^sb: this sender is at its limit.*: docs\./),
    "Opened logs in app.",
    expect.stringMatching(/^sb: this tower is at its limit.*: docs, logs\./),
    "Opened integ app in app.",
    "Cars sent off: 1. No pi was started.",
    expect.stringMatching(/^sb: this tower did not open asker/),
    expect.stringMatching(/^sb: logs is on watch/),
    "Closed docs.",
    expect.stringContaining("has had its main, docs"),
  ]);
  end.open();
  expect((await depot.wait()).states).toEqual({ waiting: "landed" });
  const inside = dirname(depot.write("src/a", ""));
  await expect(net.boss.request("open", { workspace: "app", cwd: inside, duty: "integrator" })).rejects.toThrow(
    "integ app is already this project's integrator",
  );
  expect((await net.actor("integ app")).kind).toBe("integrator");
  const { messages } = await net.model.request("\ndocs\n[sb end");
  expect(messages.at(-1).text).toMatch(/from tower .*"asker" asked for this/);

  await net.sb("stop");
  await net.up();
  expect((await net.json("restore", "--dry-run")).sessions.map(({ role }) => role).sort()).toEqual([
    "integrator",
    "standing",
  ]);
});

test("the trust question reaches the boss, an opening outlasts the server, and a rename relabels its tab", async () => {
  const net = await startNet({ ...towerNet(), up: false });
  // Kills the server before that can record the pi's start.
  wrapPi(net, 'server=$(cat ~/server-pid 2>/dev/null) && rm ~/server-pid && kill -9 "$server"');
  await net.up();
  const cwd = net.repo("app", { ".pi/APPEND_SYSTEM.md": "Project words" });
  const host = await startHost(net, "tmux");
  await host.run([process.execPath, join(dist, "sb.cjs"), "open", "--label", "careful", "Go"], { cwd });
  await net.actor("opening careful", "askingTrust");
  await net.killServer();
  await net.up();
  const [item] = await net.json("queue");
  expect(item).toMatchObject({ kind: "permission", text: expect.stringContaining(`Trust ${cwd}?`) });
  net.write("server-pid", String(net.status.pid));
  await net.sb("queue", "answer", item.id, "Trust");
  await eventually(() => identify(net.status.pid)).toBeNull();
  await net.up();
  await net.model.request("Project words");
  await eventually(async () => (await host.panes()).filter(({ label }) => label === "careful")).toHaveLength(1);

  expect(await net.json("rename", "integ", "app", "--who", "careful")).toMatchObject({ kind: "integrator" });
  await eventually(async () => (await host.paneOf("integ app"))?.label).toBe("integ app");
  const rival = await net.agent("rival", { cwd });
  await expect(rival.request("session.rename", { name: "integ again" })).rejects.toThrow(
    "already this project's integrator",
  );

  const doomed = await net.json(
    "open",
    "-w",
    "app",
    "--cwd",
    net.repo("other", { ".pi/SYSTEM.md": "x" }),
    "--model",
    "nowhere/none",
  );
  expect(doomed.state).toBe("asking");
  await net.json("actor", "send", doomed.opening, "distrust");
  await net.actor(doomed.opening, "failed");
  expect((await net.json("queue")).map(({ text }) => text)).toContainEqual(
    expect.stringContaining("other was not opened"),
  );

  await net.json("pane", "type", "integ app", "/boss duty standing typed by a human");
  await net.actor("integ app", "standing");
  expect(net.model.requests).toHaveLength(1);
});

test("a folder's settings file and trust are judged as pi would, and a worktree inherits its checkout's answer", async () => {
  const net = await startNet({ up: false });
  const folders = new PiFolders(net.paths.agent, { get: () => undefined });
  const withSettings = (name, make) => {
    const path = join(net.home, name, ".pi", "settings.json");
    mkdirSync(join(path, ".."), { recursive: true });
    make(path);
    return folders.check(join(net.home, name)).catch(({ message }) => message.replace(path, "PATH"));
  };
  const fifo = join(net.home, "pipe");
  execFileSync("mkfifo", [fifo]);
  const linkTo = (target) => (path) => symlinkSync(target, path);
  expect(await withSettings("absent", () => {})).toBe("settled");
  expect(await withSettings("folder", mkdirSync)).toBe("unasked");
  expect(await withSettings("largest", linkTo(net.write("full", " ".repeat(256 * 1024))))).toBe("unasked");
  expect(await withSettings("large", linkTo(net.write("over", " ".repeat(256 * 1024 + 1))))).toMatch(
    /^PATH is over 256 KB/,
  );
  expect(await withSettings("fifo", linkTo(fifo))).toMatch(/^PATH is a FIFO/);
  expect(await withSettings("device", linkTo("/dev/zero"))).toMatch(/^PATH is a device/);
  expect(await withSettings("dangling", linkTo("nowhere"))).toMatch(/^PATH is a dangling link/);
  expect(await withSettings("loop", linkTo("settings.json"))).toMatch(/^PATH is a loop of links/);

  const repo = net.repo("app", { ".pi/SYSTEM.md": "x" });
  const worktree = join(net.home, "elsewhere");
  net.git(repo, "worktree", "add", "-q", worktree);
  expect(await folders.check(worktree)).toBe("unasked");
  for (const [answer, inherited] of [
    [true, "trusted"],
    [false, "untrusted"],
  ]) {
    net.write(join(net.paths.agent, "trust.json"), `\ufeff${JSON.stringify({ [repo]: answer })}\r\n`);
    expect([await folders.check(repo), await folders.check(worktree)]).toEqual(["settled", inherited]);
  }

  await net.up();
  const refused = await net.sb("open", "--cwd", join(net.home, "fifo"));
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("settings.json is a FIFO") });
  const launcher = await net.agent("launcher");
  const child = {
    name: "x",
    task: "x",
    agent: "scout",
    cwd: "fifo",
    launcher: { model: null, models: [], trusted: null },
  };
  await expect(launcher.request("subagent.start", child)).rejects.toThrow("is a FIFO");
});
