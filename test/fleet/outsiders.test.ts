import { execFileSync } from "node:child_process";
import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { bash } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { dispatch, withPi } from "./support.ts";

test("a copy of the state folder does not serve while the original's server or agents live, so it ends none of them", async () => {
  const net = await startNet({ config: { planFirst: false } });
  const lead = await net.agent("lead", { env: withPi(net, "exec sleep 600") });
  await dispatch(lead, "alpha", "Work");
  const alpha = identify((await net.actor(({ name, pid }) => name === "alpha" && pid)).pid);
  const copy = { env: { PI_CODING_AGENT_DIR: join(net.home, "copy") } };
  const filter = (path) => statSync(path).isFile() || statSync(path).isDirectory();
  cpSync(net.paths.agent, copy.env.PI_CODING_AGENT_DIR, { recursive: true, filter });

  expect((await net.sb("up", copy)).stderr).toMatch(/copied or moved from .* its server, .*alpha \(process \d+\)/);
  await net.killServer();
  expect((await net.sb("up", copy)).stderr).toMatch(/still run: (lead|alpha)/);
  expect((await net.sb("stop", copy)).code).toBe(0);
  expect(processes.isAlive(alpha)).toBe(true);
});

test("a state folder that was moved at rest serves", async () => {
  const net = await startNet();
  await net.json("budget", "set", "net", "--usd", "7");
  await net.json("stop");
  const moved = { env: { PI_CODING_AGENT_DIR: join(net.home, "moved") } };
  cpSync(net.paths.agent, moved.env.PI_CODING_AGENT_DIR, { recursive: true });
  net.onClose(() => net.sb("stop", moved));

  await net.json("up", moved);
  expect((await net.sb("budget", moved)).stdout).toContain("$7.00");
});

test("sb in the shell of a pi or a Claude Code that stays out of the net is not the boss", async () => {
  const net = await startNet();
  const pause = `node ${join(dist, "sb.cjs")} pause 2>&1`;
  const pi = await net.pi({ env: { STRAW_BOSS: "off" }, join: false });
  const [{ text }] = await pi.run(net.model.script(bash(pause)));
  expect(text).toContain("you are outside the net");

  const env = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli", CLAUDE_ENV_FILE: join(net.home, "shell.sh") };
  await net.sb("hook", { env, input: JSON.stringify({ hook_event_name: "SessionStart", session_id: "one" }) });
  const shell = ["-c", `. ${env.CLAUDE_ENV_FILE}; ${pause}; true`];
  expect(execFileSync("sh", shell, { env: net.env, encoding: "utf8" })).toContain("you are outside the net");
  expect(await net.boss.request("actor.ls", { all: true })).toEqual([]);
});
