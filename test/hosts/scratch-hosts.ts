import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { hostKindOf } from "../../machines/hosts/workspace.ts";
import { callHerdr } from "../../src/hosts/herdr-socket.ts";
import { identify, processes } from "../../src/procs/processes.ts";
import { piCli } from "../support/pi.ts";
import { isIn } from "../support/test-net.ts";
import { StandInHerdr } from "./stand-in-herdr.ts";

/** A host tells a test nothing, so its state is asked for until it is right. */
export const eventually = (look) => expect.poll(look, { timeout: 30_000, interval: 100 });

const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** As a user's shell would run it, staying when it ends. */
const inShell = (argv, cwd) => ["/bin/sh", "-c", `cd ${quoted(cwd)}; ${argv.map(quoted).join(" ")}; exec /bin/sh`];

function tmuxHost(net) {
  const socket = join(net.home, `tmux-${crypto.randomUUID().slice(0, 4)}`);
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], {
      env: net.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  const serverPid = () => Number(tmux("display", "-p", "#{pid}"));
  const server = () => {
    try {
      return identify(serverPid());
    } catch {
      return null;
    }
  };
  let frozen;
  return {
    tmux,
    socket,
    start: async () => void tmux("new-session", "-d", "-s", "work", "-x", "160", "-y", "48", "/bin/sh"),
    run: async (argv, { cwd, beside }) =>
      tmux(
        ...(beside ? ["split-window", "-h", "-t", beside] : ["new-window", "-t", "work:"]),
        "-dP",
        "-F",
        "#{pane_id}",
        ...inShell(argv, cwd),
      ),
    async panes() {
      const format =
        "#{pane_id}\t#{window_id}\t#{window_name}\t#{session_name}\t#{&&:#{pane_active},#{window_active}}\t#{@sb_name}\t#{@sb_role}\t#{@sb_duty}\t#{@sb_task}\t#{@sb_state}\t.";
      return tmux("list-panes", "-a", "-F", format)
        .split("\n")
        .map((line) => line.split("\t"))
        .map(([id, tab, label, space, active, name, role, duty, task, state]) => ({
          ...{ id, tab, label, space, focused: active === "1" && space === "work" },
          badge: name ? { name, role, duty, task } : null,
          blocked: state === "waiting",
        }));
    },
    kill: async (id) => tmux("kill-pane", "-t", id),
    move: async (id, beside) => tmux("join-pane", "-d", "-s", id, "-t", beside),
    newSpace: async (label) => tmux("new-session", "-dP", "-F", "#{pane_id}", "-s", label, "-x", "160", "/bin/sh"),
    freeze() {
      frozen = serverPid();
      process.kill(frozen, "SIGSTOP");
    },
    thaw() {
      if (frozen) process.kill(frozen, "SIGCONT");
      frozen = undefined;
    },
    async crash() {
      const running = server();
      if (!running) return;
      process.kill(running.pid, "SIGKILL");
      await processes.end(running);
    },
  };
}

/** The program that `HERDR` names, as a server of its own. */
function realHerdr(net, socket) {
  const config = "onboarding = false\n[update]\nversion_check = false\nmanifest_check = false\n";
  const env = {
    ...net.env,
    HERDR_SOCKET_PATH: socket,
    HERDR_CONFIG_PATH: net.write("herdr.toml", config),
    SHELL: "/bin/sh",
  };
  let server;
  return {
    env,
    async start() {
      server = spawn(process.env.HERDR, ["server"], { env, cwd: net.home, stdio: "ignore" });
      while (server.exitCode === null && !(await callHerdr(socket, "session.snapshot", {}).catch(() => null)))
        await sleep(50);
    },
    async crash() {
      if (server.kill("SIGKILL")) await once(server, "exit");
    },
    set silent(isSilent) {
      server.kill(isSilent ? "SIGSTOP" : "SIGCONT");
    },
  };
}

function herdrHost(net) {
  const socket = join(net.home, "herdr.sock");
  const server = process.env.HERDR ? realHerdr(net, socket) : new StandInHerdr(socket, net.env);
  const call = (method, params = {}) => callHerdr(socket, method, params, 20_000);
  const snapshot = async () => (await call("session.snapshot")).snapshot;
  async function move(pane_id, beside) {
    const { tab_id } = (await call("pane.get", { pane_id: beside })).pane;
    await call("pane.move", { pane_id, destination: { type: "tab", tab_id, target_pane_id: beside, split: "right" } });
  }
  return {
    socket,
    call,
    server,
    move,
    async start() {
      await server.start();
      if ((await snapshot()).workspaces.length === 0) await call("workspace.create", { cwd: net.home, label: "work" });
    },
    async run(argv, { cwd, beside }) {
      const { layout } = await call("layout.apply", {
        workspace_id: "w1",
        root: { type: "pane", command: inShell(argv, cwd), cwd },
      });
      if (beside) await move(layout.root.pane_id, beside);
      return layout.root.pane_id;
    },
    async panes() {
      const { workspaces, tabs, panes } = await snapshot();
      return panes.map(({ pane_id, tab_id, workspace_id, focused, agent_status, tokens = {} }) => ({
        ...{ id: pane_id, tab: tab_id, focused, order: tokens.sb_order, blocked: agent_status === "blocked" },
        label: tabs.find((tab) => tab.tab_id === tab_id).label,
        space: workspaces.find((workspace) => workspace.workspace_id === workspace_id).label,
        badge: tokens.sb_name
          ? { name: tokens.sb_name, role: tokens.sb_role, duty: tokens.sb_duty ?? "", task: tokens.sb_task ?? "" }
          : null,
      }));
    },
    newSpace: async (label) => (await call("workspace.create", { cwd: net.home, label })).root_pane.pane_id,
    kill: (pane_id) => call("pane.close", { pane_id }),
    freeze: () => Object.assign(server, { silent: true }),
    thaw: () => Object.assign(server, { silent: false }),
    crash: async () => server.crash(),
  };
}

/** A tmux or Herdr server with one space, `work`, whose first tab holds a shell and has the focus. */
export async function startHost(net, kind) {
  const host = kind === "tmux" ? tmuxHost(net) : herdrHost(net);
  net.onClose(async () => {
    host.thaw();
    await host.crash();
    for (const { pid } of net.views.values()) {
      const left = pid && pid !== process.pid && identify(pid);
      if (left) await processes.end(left);
    }
  });
  await host.start();
  return {
    ...host,
    /** A pi that the user starts in a new tab, or beside a pane. */
    async pi(name, { cwd, beside, args = [] }) {
      const pane = await host.run([process.execPath, piCli, "--name", name, ...args], { cwd, beside });
      // One whose host is slow joins as in a plain terminal, and is moved when that answers.
      const isPlaced = (actor) => actor.name === name && isIn(actor, "online") && hostKindOf(actor.workspace);
      return { ...(await net.actor(isPlaced)), pane };
    },
    async paneOf(who) {
      const shown = await net.boss.request("pane.show", { who });
      return (await host.panes()).find(({ id }) => id === shown?.id);
    },
  };
}
