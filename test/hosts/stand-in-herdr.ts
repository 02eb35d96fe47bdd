import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { identify } from "../../src/procs/processes.ts";

const isRunning = (pid) => identify(pid) !== null;

const fail = (code) => {
  throw Object.assign(new Error(code), { code });
};

/**
 * The part of Herdr's socket API that Straw Boss uses. Workspaces, tabs and ids are kept here, and a private
 * tmux only lends the terminals. Like Herdr, it restores its panes as shells when it is started again.
 */
export class StandInHerdr {
  #workspaces = [];
  #tabs = [];
  #panes = [];
  #counts = new Map();
  #subscribers = new Set();
  #sockets = new Set();
  #focused;
  view;
  /** While it is silent, the answers that it owes. */
  #owed = null;

  constructor(socket, env) {
    this.socket = socket;
    this.env = env;
  }

  /** As for a stopped process, requests wait until it goes on. */
  set silent(isSilent) {
    const owed = this.#owed ?? [];
    this.#owed = isSilent ? [] : null;
    for (const answer of owed) answer();
  }

  async start() {
    rmSync(this.socket, { force: true });
    this.#tmux("new-session", "-d", "-s", "terminals", "-x", "120", "-y", "40", "cat");
    for (const pane of this.#panes)
      this.#spawn(Object.assign(pane, { tokens: {}, display_agent: undefined }), { cwd: pane.cwd });
    this.view = undefined;
    // As in Herdr, the numbers of workspaces go on from the highest that is left.
    const highest = Math.max(0, ...this.#workspaces.map(({ workspace_id }) => Number(workspace_id.slice(1))));
    for (const prefix of this.#counts.keys())
      if (Number.parseInt(prefix.slice(1), 10) > highest) this.#counts.delete(prefix);
    this.#counts.set("w", highest);
    this.server = createServer((socket) => {
      this.#sockets.add(socket.on("error", () => {}));
      createInterface(socket)
        .on("error", () => {})
        .once("line", (line) => {
          const answer = () => this.#answer(socket, JSON.parse(line));
          if (this.#owed) this.#owed.push(answer);
          else answer();
        });
    });
    await once(this.server.listen(this.socket), "listening");
  }

  crash() {
    if (!this.server.listening) return;
    this.server.close();
    for (const socket of this.#sockets) socket.destroy();
    this.#tmux("kill-server");
    this.#boot++;
  }

  #boot = 0;

  #tmux(...args) {
    const options = { env: this.env, encoding: "utf8", stdio: "pipe" };
    return execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", `${this.socket}.${this.#boot}`, ...args], options);
  }

  #answer(socket, { id, method, params }) {
    if (method === "events.subscribe") {
      this.#subscribers.add(socket);
      return void socket.write(`${JSON.stringify({ id, result: { type: "subscription_started" } })}\n`);
    }
    try {
      for (const pane of this.#panes.filter(({ pid }) => !isRunning(pid))) this.#remove(pane);
      const result = (this.#methods[method] ?? fail("invalid_request"))(params) ?? { type: "ok" };
      socket.end(`${JSON.stringify({ id, result })}\n`);
    } catch ({ code, message }) {
      socket.end(`${JSON.stringify({ id, error: { code, message } })}\n`);
    }
  }

  #emit(event) {
    for (const socket of this.#subscribers) socket.write(`${JSON.stringify({ event, data: {} })}\n`);
  }

  #nextId(prefix) {
    this.#counts.set(prefix, (this.#counts.get(prefix) ?? 0) + 1);
    return `${prefix}${this.#counts.get(prefix)}`;
  }

  #pane(id) {
    return this.#panes.find((pane) => pane.pane_id === id || pane.alias === id) ?? fail("pane_not_found");
  }

  #spawn(pane, { command = ["/bin/sh"], cwd, env }) {
    const own = { HERDR_ENV: "1", HERDR_SOCKET_PATH: this.socket, HERDR_PANE_ID: pane.pane_id };
    const words = [
      "env",
      "-u",
      "TMUX",
      "-u",
      "TMUX_PANE",
      ...Object.entries({ ...env, ...own }).map((pair) => pair.join("=")),
      ...command,
    ];
    const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
    const script = Buffer.from(`cd ${quoted(cwd)}; exec ${words.map(quoted).join(" ")}`).toString("base64");
    const made = this.#tmux(
      "new-window",
      "-dP",
      "-F",
      "#{pane_id} #{pane_pid}",
      "/bin/sh",
      "-c",
      `eval "$(echo ${script} | base64 -d)"`,
    );
    const [terminal, pid] = made.trim().split(" ");
    return Object.assign(pane, { terminal, pid: Number(pid), terminal_id: `term_${crypto.randomUUID()}`, cwd });
  }

  #addTab(workspace_id, label, root) {
    const tab = { tab_id: this.#nextId(`${workspace_id}:t`), workspace_id, label: label ?? "1" };
    this.#tabs.push(tab);
    const pane = { pane_id: this.#nextId(`${workspace_id}:p`), tab_id: tab.tab_id, workspace_id, tokens: {} };
    this.#panes.push(this.#spawn(pane, root));
    this.#focused ??= pane;
    return { tab, root_pane: pane };
  }

  #remove(pane) {
    this.#panes = this.#panes.filter((other) => other !== pane);
    if (isRunning(pane.pid)) this.#tmux("kill-pane", "-t", pane.terminal);
    this.#prune("pane_closed");
  }

  #prune(event) {
    this.#tabs = this.#tabs.filter(({ tab_id }) => this.#panes.some((pane) => pane.tab_id === tab_id));
    this.#workspaces = this.#workspaces.filter(({ workspace_id }) =>
      this.#tabs.some((tab) => tab.workspace_id === workspace_id),
    );
    this.#emit(event);
  }

  #shown = (pane) => ({ ...pane, focused: pane === this.#focused });

  #methods = {
    ping: () => ({ version: "0.8.2" }),
    "session.snapshot": () => ({
      snapshot: { workspaces: this.#workspaces, tabs: this.#tabs, panes: this.#panes.map(this.#shown) },
    }),
    "workspace.create": ({ cwd, label }) => {
      const workspace = { workspace_id: this.#nextId("w"), label };
      this.#workspaces.push(workspace);
      return { workspace, ...this.#addTab(workspace.workspace_id, null, { cwd }) };
    },
    "layout.apply": ({ workspace_id, tab_id, tab_label, root }) => {
      const replaced = this.#panes.filter((pane) => pane.tab_id === tab_id);
      const { root_pane } = this.#addTab(workspace_id ?? replaced[0].workspace_id, tab_label, root);
      for (const pane of replaced) this.#remove(pane);
      return { layout: { root: { pane_id: root_pane.pane_id } } };
    },
    "tab.rename": ({ tab_id, label }) => {
      this.#tabs.find((tab) => tab.tab_id === tab_id).label = label;
      this.#emit("tab_renamed");
    },
    "pane.get": ({ pane_id }) => ({ pane: this.#shown(this.#pane(pane_id)) }),
    "pane.current": ({ caller_pane_id }) => ({ pane: this.#shown(this.#pane(caller_pane_id)) }),
    "pane.process_info": ({ pane_id }) => ({ process_info: { shell_pid: this.#pane(pane_id).pid } }),
    "pane.move": ({ pane_id, destination: { tab_id } }) => {
      const pane = this.#pane(pane_id);
      const { workspace_id } = this.#tabs.find((tab) => tab.tab_id === tab_id);
      if (workspace_id !== pane.workspace_id)
        Object.assign(pane, { alias: pane_id, pane_id: this.#nextId(`${workspace_id}:p`) });
      Object.assign(pane, { tab_id, workspace_id });
      this.#prune("pane_moved");
      return { move_result: { changed: true, pane } };
    },
    "pane.close": ({ pane_id }) => this.#remove(this.#pane(pane_id)),
    "pane.focus": ({ pane_id }) => {
      this.#focused = this.#pane(pane_id);
    },
    "pane.layout": ({ pane_id }) => ({ layout: { panes: [{ pane_id, rect: { width: 120, height: 40 } }] } }),
    "pane.read": ({ pane_id }) => ({
      read: { text: this.#tmux("capture-pane", "-p", "-t", this.#pane(pane_id).terminal) },
    }),
    "pane.send_text": ({ pane_id, text }) => this.#paste(pane_id, text, "-dr"),
    "pane.send_input": ({ pane_id, text }) => this.#paste(pane_id, text, "-drp"),
    "pane.report_metadata": ({ pane_id, tokens, display_agent }) => {
      Object.assign(this.#pane(pane_id), {
        tokens: Object.fromEntries(Object.entries(tokens).filter(([, value]) => value)),
        display_agent,
      });
    },
    "pane.report_agent": ({ pane_id, state }) => {
      this.#pane(pane_id).agent_status = state;
    },
    "pane.clear_agent_authority": ({ pane_id }) => {
      this.#pane(pane_id).agent_status = "idle";
    },
    "agent.view.set": (view) => {
      this.view = view;
    },
  };

  #paste(id, text, flags) {
    this.#tmux(
      "set-buffer",
      "--",
      text.replace(/;$/, "\\;"),
      ";",
      "paste-buffer",
      flags,
      "-t",
      this.#pane(id).terminal,
    );
  }
}
