import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ask } from "../page/http.ts";
import { gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist, TestNet } from "../support/test-net.ts";
import { terminal } from "../support/tmux.ts";

const net = new TestNet();
const sb = [process.execPath, join(dist, "sb.cjs")];
let api;
beforeAll(async () => {
  await net.start();
  api = await net.agent("api");
});
afterAll(() => net.close(), 60_000);

test("exit codes tell done, refused, wrong usage and no server apart", async () => {
  const down = await startNet({ up: false });
  expect(await down.sb("actor", "ls")).toMatchObject({
    code: 3,
    stderr: "sb: the server is not running. Start it with: sb up\n",
  });
  expect(JSON.parse((await down.sb("--json", "status")).stdout)).toMatchObject({ running: false });
  expect(await net.sb("actor", "show", "apl")).toMatchObject({
    code: 1,
    stderr: "sb: nobody is called apl. Known: api.\n",
  });
  for (const args of [
    ["frobnicate"],
    ["actor", "show"],
    ["actor", "ls", "--every"],
    ["actor", "log", "api", "-n", "x"],
  ]) {
    expect([args, (await net.sb(...args)).code]).toEqual([args, 2]);
  }
  expect(await net.sb("actor", "log", "--help")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("-n, --limit"),
  });
  expect(JSON.parse((await net.sb("--json", "send", "nobody", "hi")).stdout).error.code).toBe("unknown-name");
  expect(JSON.parse((await net.sb("actor", "--json", "ls")).stdout)).toMatchObject([{ name: "api" }]);
});

test.runIf(existsSync("/dev/full"))("output that a full disk refuses is a failure", () => {
  const { status, stderr } = spawnSync("sh", ["-c", '"$@" actor ls > /dev/full', "sh", ...sb], { env: net.env });
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining("could not be written (ENOSPC")]);
});

const has = (shell) => !spawnSync(shell, ["--version"], { env: net.env }).error;

/** What a shell offers at the end of each line. */
async function offers(shell, options, program, ...lines) {
  const env = { ...net.env, PATH: `${net.paths.bin}:${net.env.PATH}` };
  const { stdout } = await promisify(execFile)(shell, [...options, "-c", program, ...lines], { env, cwd: net.home });
  return stdout.trim().split("\n");
}

test.runIf(has("zsh"))("zsh is offered commands and names, and else files", async () => {
  // Only a line editor may call the real ones.
  const builtins = "compdef() {}; compadd() { shift; (( $# )) && echo $@ }; _files() { echo files }";
  const program = `${builtins}; source <(sb completion zsh); for line; do words=($=line); CURRENT=$#words; _sb; done`;
  const lines = ["sb --json actor l", "sb send a", "sb backup no"];
  expect(await offers("zsh", ["-f"], program, "zsh", ...lines)).toEqual(["ls log", "api", "files"]);
});

test.runIf(has("fish"))("fish is offered commands and names, also on a continued line, and else files", async () => {
  net.write("notes.txt", "");
  const program = "sb completion fish | source; for line in $argv; echo (complete -C $line); end";
  const lines = ["sb acto", "sb send \\\n  a", "sb backup no"];
  expect(await offers("fish", ["--no-config"], program, ...lines)).toEqual(["actor", "api", "notes.txt"]);
});

test.runIf(process.platform === "linux")("sb gui hands the browser an address that works once", async () => {
  const opener = net.write("bin/xdg-open", '#!/bin/sh\necho "$1" > ~/opened\n', { mode: 0o755 });
  const opened = net.write("opened", "");
  // tmux scrolls the first line of a dead pane away.
  const staying = ["sh", "-c", '"$@"; read -r _', "sh", "env", `PATH=${join(opener, "..")}`];
  await terminal(net, [...staying, ...sb, "gui"]).shows(net.status.url);
  await expect.poll(() => readFileSync(opened, "utf8"), { timeout: 30_000 }).toContain("\n");

  const { origin, pathname } = new URL(readFileSync(opened, "utf8"));
  expect(pathname).toMatch(/^\/open\/[\w-]{36}$/);
  // A newer one does not void it.
  await net.boss.request("gui.ticket", {});
  expect((await ask(origin, pathname, { headers: { host: "other.example" } })).status).toBe(403);
  expect(await ask(origin, pathname)).toMatchObject({ status: 303, headers: { location: net.status.url } });
  expect((await ask(origin, pathname)).status).toBe(403);
});

test("a backup passes over what is gone, and one that failed is no backup", async () => {
  const uploads = join(net.paths.state, "uploads");
  mkdirSync(uploads);
  symlinkSync("gone", join(uploads, "dangling"));
  expect(readdirSync((await net.json("backup", "whole")).folder)).toEqual(["config.json", "net.db", "uploads"]);

  symlinkSync("endless", join(uploads, "endless"));
  expect((await net.sb("backup", "half")).stderr).toContain("holds no whole backup");
  expect((await net.sb("backup", "restore", "half")).stderr).toContain("it is no backup");
});

test("sb actor lists, shows, charts, watches and sends, and agents' text stays text", async () => {
  await api.request("session.promote", {});
  await api.request("session.todo", { action: "create", subject: "clear \u001b[2J it" });

  const [row] = await net.json("actor", "ls");
  expect(row).toMatchObject({
    id: api.id,
    position: "main",
    kind: "coordinator",
    name: "api",
    workspace: net.home,
    parent: null,
    pid: process.pid,
  });
  for (const args of [["ls"], ["show", "api"]]) expect((await net.sb("actor", ...args)).stdout).not.toContain("\u001b");
  expect((await net.sb("actor", "chart", "api")).stdout).toContain(
    "s_role_member --> s_role_main : promote [tabIsFree]",
  );
  expect((await net.json("actor", "chart", "session")).states.role.initial).toBe("member");
  expect((await net.sb("actor", "send", "api", "promote")).stderr).toMatch(/not the boss's to send.*demote/);
  expect(await net.json("actor", "send", "api", "demote")).toMatchObject({ position: "member" });

  const watch = spawn(sb[0], [sb[1], "actor", "watch", "api", "--json"], { env: net.env });
  net.onClose(() => watch.kill());
  let line;
  const printed = once(watch.stdout, "data").then(([data]) => {
    line = String(data).split("\n")[0];
  });
  // The watcher prints nothing when it is ready, so there are steps until it has seen one.
  while (!line) await Promise.race([printed, net.sb("rename", "--who", "api", "api")]);
  expect(JSON.parse(line)).toMatchObject({ actor: api.id, event: "rename" });
});

test("sb attach shows a headless agent's conversation, steers it and interrupts it", async () => {
  const pi = await net.pi({ name: "quiet" });
  await pi.run(net.model.script(say("Earlier \u001b]0;title\u0007words")));
  const screen = terminal(net, [...sb, "attach", "quiet"]);
  await screen.shows("Earlier ␛]0;title␇words");

  screen.type(`Go on ${net.model.script(say("Steered reply"))}`);
  screen.keys("Enter");
  expect(await screen.shows(/from the boss.*Steered reply/s)).toMatch(/» \[sb message m-\w+ from the boss\]/);

  const busy = gate();
  await net.boss.request("send", { to: "quiet", message: net.model.script(busy) });
  await busy.reached;
  screen.keys("Escape");
  await screen.shows("interrupted");
});
