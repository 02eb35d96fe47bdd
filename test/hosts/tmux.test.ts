import { expect, test } from "vitest";
import { Hosts } from "../../src/hosts/hosts.ts";
import { Placement } from "../../src/hosts/placement.ts";
import { terminalUse } from "../../src/hosts/terminal-use.ts";
import { TmuxHost } from "../../src/hosts/tmux-host.ts";
import { startNet } from "../support/net.ts";
import { terminal } from "../support/tmux.ts";
import { eventually, startHost } from "./scratch-hosts.ts";

test("a new session keeps a pane's variables to that pane, and focus and foreground are the real ones", async () => {
  const net = await startNet({ up: false });
  const { tmux, socket } = await startHost(net, "tmux");
  const host = new TmuxHost(socket, () => net.env);
  const env = { PATH: "/bin:/usr/bin:/own", KEY: "a'\"$HOME #{pid};", LARGE: "x".repeat(40_000) };
  const script = 'set -m; sleep 60 & echo "$KEY $PATH $(echo "$LARGE" | wc -c) $$ $!"; cat';
  const id = await host.open({
    argv: ["/bin/sh", "-c", script],
    cwd: net.home,
    env,
    label: "-x",
    where: { newSpace: "#S;" },
  });
  const pane = (await host.layout()).panes.find((other) => other.id === id);
  expect(pane).toMatchObject({ spaceLabel: "#S;", tabLabel: "-x" });
  const screen = async () => (await host.read(pane, { ansi: false })).text.trim();
  await eventually(screen).toContain(`${env.KEY} ${env.PATH} 40001`);
  expect(tmux("show-environment", "-t", pane.space)).not.toContain("KEY");
  expect(await terminalUse(Number((await screen()).split(" ").at(-1)))).toBe("background");

  expect(await host.hasFocus(pane)).toBe(false);
  await terminal(net, ["tmux", "-S", socket, "attach", "-t", "work"]).shows("[work]");
  expect(await host.hasFocus(pane)).toBe(false);
  await host.focus(pane);
  expect(await host.hasFocus(pane)).toBe(true);
});

test("keys reach only their own pane in a window whose panes are synchronized, and it stays so", async () => {
  const net = await startNet({ up: false });
  const { tmux, socket } = await startHost(net, "tmux");
  const own = tmux("new-window", "-dP", "-F", "#{pane_id}", "cat");
  const other = tmux("split-window", "-dP", "-F", "#{pane_id}", "-t", own, "cat");
  tmux("set", "-w", "-t", own, "synchronize-panes", "on");
  const host = new TmuxHost(socket, () => net.env);
  await host.sendKeys(
    (await host.layout()).panes.find(({ id }) => id === own),
    "mine ",
  );
  tmux("send-keys", "-t", own, "both");
  await eventually(() => [own, other].map((id) => tmux("capture-pane", "-p", "-t", id))).toEqual(["mine both", "both"]);
});

test.runIf(process.platform === "linux")(
  "a program in an editor's terminal has the tab, and not the pane",
  async () => {
    const net = await startNet({ up: false });
    const host = await startHost(net, "tmux");
    const hosts = new Hosts();
    hosts.remember(`tmux:${host.socket}`, net.env);
    const placement = new Placement(hosts);
    async function sightOf(...argv) {
      const pane = await host.run(argv, { cwd: net.home });
      const shown = () => Number(host.tmux("capture-pane", "-p", "-t", pane));
      await eventually(shown).toBeGreaterThan(0);
      const claim = { host: `tmux:${host.socket}`, id: pane };
      return placement.sight(claim, shown(), await hosts.look(claim.host));
    }
    expect(await sightOf("sh", "-c", "echo $$; cat")).toMatchObject({ ownsPane: true });
    expect(await sightOf("script", "-qc", "echo $$; cat", "/dev/null")).toMatchObject({ ownsPane: false });
  },
);
