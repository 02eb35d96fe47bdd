import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { terminal } from "../support/tmux.ts";

test("exit codes tell done, refused, wrong usage and no server apart", async () => {
  const net = await startNet({ up: false });
  expect(await net.sb("actor", "ls")).toMatchObject({
    code: 3,
    stderr: "sb: the server is not running. Start it with: sb up\n",
  });
  await net.up();
  await net.agent("api");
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
});

test("sb actor lists, shows, charts, watches and sends, and agents' text stays text", async () => {
  const net = await startNet();
  const api = await net.agent("api");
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

  const watch = spawn(process.execPath, [join(dist, "sb.cjs"), "actor", "watch", "api", "--json"], { env: net.env });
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
  const net = await startNet();
  const pi = await net.pi({ name: "quiet" });
  await pi.run(net.model.script(say("Earlier \u001b]0;title\u0007words")));
  const screen = terminal(net, [process.execPath, join(dist, "sb.cjs"), "attach", "quiet"]);
  await screen.shows("Earlier ␛]0;title␇words");

  screen.type(`Go on ${net.model.script(say("Steered reply"))}`);
  screen.keys("Enter");
  expect(await screen.shows(/from the boss.*Steered reply/s)).toMatch(/» \[sb message m-\w+ from the boss\]/);

  const busy = gate();
  await net.json("send", "quiet", net.model.script(busy));
  await busy.reached;
  screen.keys("Escape");
  await screen.shows("interrupted");
});
