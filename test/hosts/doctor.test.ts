import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";
import { towerNet } from "../tower/real-net.ts";
import { startHost } from "./scratch-hosts.ts";

test("the doctor passes a sound setup, and gives each fault its fix without a server", async () => {
  const net = await startNet({ ...towerNet({ mainModel: "m2" }), up: false });
  chmodSync(net.paths.state, 0o700);
  const faultsOf = (findings) =>
    findings.filter(({ level }) => level !== "ok").map(({ check, text, fix }) => [check, text, fix]);
  const sound = await net.json("doctor");
  expect(faultsOf(sound)).toEqual([]);
  expect(sound.map(({ text }) => text)).toContain("mainModel is scripted/m2");

  const cwd = net.repo();
  net.write(join(cwd, ".straw-boss.json"), '{ "chekc": "true" }');
  net.write(join(net.paths.agent, "settings.json"), '{ "packages": ["../../my code/straw-boss"] }');
  net.write(net.paths.config, '{ "mainModl": "x" }');
  net.write("old/git", "#!/bin/sh\necho git version 2.9.5\n", { mode: 0o755 });
  net.write("old/pi", '#!/bin/sh\n[ "$1" = --version ] && echo 0.74.2 || echo No models available.\n', { mode: 0o755 });
  chmodSync(net.paths.state, 0o755);
  const env = { PATH: join(net.home, "old"), HERDR_SOCKET_PATH: join(net.home, "none.sock"), HERDR_PANE_ID: "w1:p1" };
  const mute = createServer((socket) => socket.destroy());
  await once(mute.listen(net.paths.socket), "listening");
  net.onClose(() => mute.close());
  const { code, stdout } = await net.sb("doctor", "--json", { env, cwd });
  expect(code).toBe(1);
  expect(faultsOf(JSON.parse(stdout))).toEqual([
    ["pi", "pi 0.74.2 is older than 1.11", expect.stringContaining("npm install")],
    ["pi", expect.stringContaining("which is gone"), expect.stringMatching(/^pi remove '.*my code.*' && pi install/)],
    ["git", "git 2.9.5 is older than 2.38", "Install a newer git."],
    ["host", expect.stringContaining("does not answer"), expect.stringContaining("Start it again")],
    ["model", "no model has a key", expect.stringContaining("/login")],
    ["state", expect.stringContaining("others can enter"), expect.stringContaining("chmod 700")],
    ["config", expect.stringContaining("unknown key mainModl"), expect.any(String)],
    ["server", "it runs, and does not answer", expect.stringContaining("server.lock")],
    ["folder", expect.stringContaining(".straw-boss.json: unknown key chekc"), expect.any(String)],
  ]);
});

test("the sidebar's config is added and removed on request, and the user's own lines stay as they were", async () => {
  const net = await startNet();
  const { tmux } = await startHost(net, "tmux");
  const own = "\ufeff# mine, é\r\n\r\nonboarding = false";
  const file = net.write(".config/herdr/config.toml", own);
  const edit = (verb) => net.boss.request(`sidebar.${verb}`, { host: "herdr" });
  await edit("install");
  await edit("install");
  expect(readFileSync(file, "utf8").split("$sb_task")).toHaveLength(2);
  await edit("remove");
  expect(readFileSync(file, "utf8")).toBe(own);
  const unclosed = "# >>> straw-boss\nmine = true\n";
  net.write(file, unclosed);
  await edit("install");
  await edit("remove");
  expect(readFileSync(file, "utf8")).toBe(unclosed);
  net.write(file, '[ui.sidebar.agents]\nrows = [["agent"]]\n');
  await expect(edit("install")).rejects.toThrow("sets its own agent rows");

  tmux("source-file", (await net.boss.request("sidebar.install", { host: "tmux" })).file);
  for (const [option, value] of Object.entries({ name: "lead", role: "main", task: "a, b}" }))
    tmux("set", "-p", "-t", "%0", `@sb_${option}`, value);
  expect(tmux("display", "-p", "-t", "%0", "#{E:pane-border-format}")).toBe(" lead: main - a, b}");
});
