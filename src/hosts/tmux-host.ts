import { type ChildProcess, spawn } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Screen } from "../protocol/commands/hosts.ts";
import { answerMs, type Badge, type Host, type Layout, type Pane, type PaneOrder } from "./host.ts";
import { literal, runTmux } from "./tmux-script.ts";

const paneFormat = [
  "#{pid}.#{start_time}",
  "#{pane_id}",
  "#{pane_pid}",
  "#{window_id}",
  "#{session_id}",
  "#{session_name}",
  "#{pane_synchronized}",
  "#{?automatic-rename,,#{window_name}}",
].join("\t");

const layoutNews =
  /^%(layout-change|window-(add|close)|unlinked-window-(add|close)|sessions?-(changed|renamed)|window-renamed)/;
const badgeFields = ["name", "role", "duty", "task", "state"] as const;
const keysAtOnce = 500;
const resubscribeMs = 1000;

/** A status line reads `#[` as the start of a style, also inside an option's value. */
const unstyled = (text: string): string => text.replaceAll(/#+(?=\[)/g, "$&$&");

export class TmuxHost implements Host {
  readonly kind = "tmux";
  readonly #socket: string;
  readonly #env: () => Environment;
  /** tmux tells a control client only about its own session's layouts. */
  readonly #listeners = new Map<string, ChildProcess>();
  /** As of the last look, which comes before any typing. */
  #synchronized = new Set<string>();

  constructor(socket: string, env: () => Environment) {
    this.#socket = socket;
    this.#env = env;
  }

  async layout(): Promise<Layout> {
    const lines = (await this.#run(["list-panes", "-a", "-F", paneFormat])).split("\n");
    const rows = lines.map((line) => line.split("\t")).filter(([, id]) => /^%\d+$/.test(id ?? ""));
    const panes = new Map<string, Pane>();
    this.#synchronized = new Set(rows.flatMap((row) => (row[6] === "1" ? (row[1] ?? []) : [])));
    // A window that is linked into several sessions counts for the oldest.
    rows.sort((a, b) => Number(a[4]?.slice(1)) - Number(b[4]?.slice(1)));
    for (const [boot, id = "", pid, window, space = "", spaceLabel = "", , label] of rows) {
      const pane = { id, terminal: `${boot}${id}/${pid}`, tab: `${boot}${window}`, space, spaceLabel };
      if (!panes.has(id)) panes.set(id, { ...pane, tabLabel: label || null, resumes: null });
    }
    return { boot: rows[0]?.[0] ?? "", panes: [...panes.values()] };
  }

  async find(id: string, { panes }: Layout): Promise<{ terminal: string; pid: number } | null> {
    const terminal = panes.find((pane) => pane.id === id)?.terminal;
    return terminal ? { terminal, pid: Number(terminal.split("/")[1]) } : null;
  }

  async open({ argv, cwd, env, label, where }: PaneOrder): Promise<string> {
    const startsServer = "newSpace" in where;
    const name = ["-n", literal(label)];
    let command: string[];
    if ("newSpace" in where) command = ["new-session", "-s", literal(where.newSpace), ...name];
    else if ("space" in where) command = ["new-window", "-t", `${where.space}:`, ...name];
    else {
      const isZoomed = (await this.#show(where.beside, "#{window_zoomed_flag}")) === "1";
      command = ["split-window", where.below ? "-v" : "-h", "-t", where.beside.id, ...(isZoomed ? ["-Z"] : [])];
    }
    const variables = Object.entries(env).flatMap(([key, value]) => ["-e", `${key}=${value}`]);
    const rest = ["-d", "-P", "-F", "#{pane_id}", "-c", literal(cwd)];
    // A pane gets the PATH of the client that made it, whatever -e says.
    const call = { socket: this.#socket, env: { ...this.#env(), PATH: env.PATH ?? "" }, timeoutMs: 10_000 };
    const made = async (words: string[]): Promise<string> => {
      const id = (await runTmux([words], { ...call, startsServer })).match(/^%\d+$/m)?.[0];
      // An empty target would mean the pane that the user is in.
      if (!id) throw new Error("tmux named no new pane");
      return id;
    };
    if (!startsServer) return made([...command, ...rest, ...variables, "--", ...argv]);
    // new-session's -e would stay in the session, and give each later pane this one's identity.
    await mkdir(dirname(this.#socket), { recursive: true, mode: 0o700 });
    const id = await made([...command, ...rest, "--", "/bin/sh", "-c", "read _"]);
    await runTmux([["respawn-pane", "-k", "-t", id, ...variables, "--", ...argv]], call).catch(async (error) => {
      await this.#run(["kill-pane", "-t", id]);
      throw error;
    });
    return id;
  }

  async close({ id }: Pane): Promise<void> {
    await this.#run(["kill-pane", "-t", id]);
  }

  async focus({ id, space }: Pane): Promise<void> {
    const clients = await this.#clients();
    const latest = clients.sort((a, b) => b.activity - a.activity)[0];
    const elsewhere = latest && !clients.some((client) => client.space === space);
    const bringOver = elsewhere ? [["switch-client", "-E", "-c", latest.name, "-t", space]] : [];
    await this.#run(["select-window", "-t", id], ["select-pane", "-t", id], ...bringOver);
  }

  async hasFocus({ id }: Pane): Promise<boolean> {
    return (await this.#clients()).some(({ pane, isFocused }) => pane === id && isFocused);
  }

  async read({ id }: Pane, { ansi }: { ansi: boolean }): Promise<Screen> {
    const output = await this.#run(
      ["display-message", "-p", "-t", id, "#{pane_width} #{pane_height} #{cursor_flag} #{cursor_x} #{cursor_y}"],
      ["capture-pane", "-p", "-t", id, ...(ansi ? ["-e"] : [])],
    );
    const [head = "", ...lines] = output.split("\n");
    const [columns = 0, rows = 0, isShown, x = 0, y = 0] = head.split(" ").map(Number);
    return { text: lines.slice(0, rows).join("\n"), columns, rows, cursor: isShown ? { x, y } : null };
  }

  async paste({ id }: Pane, text: string): Promise<void> {
    const buffer = `straw-boss-${id}`;
    await this.#run(["set-buffer", "-b", buffer, "--", text], ["paste-buffer", "-dpr", "-b", buffer, "-t", id]);
  }

  async sendKeys({ id }: Pane, bytes: string): Promise<void> {
    const hex = [...Buffer.from(bytes)].map((byte) => byte.toString(16));
    const chunks = Array.from({ length: Math.ceil(hex.length / keysAtOnce) }, (_, index) =>
      hex.slice(index * keysAtOnce, (index + 1) * keysAtOnce),
    );
    const sends = chunks.map((chunk) => ["send-keys", "-H", "-t", id, ...chunk]);
    // In copy mode the keys would go to tmux, and not to the program.
    await this.#run(["copy-mode", "-q", "-t", id], ...(await this.#unsynchronized(id, sends)));
  }

  async labelTab({ id }: Pane, label: string): Promise<void> {
    await this.#run(["rename-window", "-t", id, "--", literal(label)]);
  }

  async showBadge({ id }: Pane, badge: Badge | null): Promise<void> {
    await this.#run(
      ...badgeFields.map((field) =>
        badge?.[field]
          ? ["set-option", "-p", "-t", id, "--", `@sb_${field}`, unstyled(badge[field])]
          : ["set-option", "-pu", "-t", id, `@sb_${field}`],
      ),
    );
  }

  subscribe(spaces: ReadonlySet<string>, changed: () => void): void {
    for (const [space, listener] of this.#listeners) if (!spaces.has(space)) listener.stdin?.end();
    for (const space of spaces) {
      if (this.#listeners.has(space)) continue;
      const listener = this.#listen(space, "no-output,ignore-size", (line) => layoutNews.test(line) && changed());
      this.#listeners.set(space, listener);
      listener.on("close", () => {
        changed();
        // Its place is kept for a moment, so that a client which tmux turns away is not started in a loop.
        setTimeout(() => this.#listeners.delete(space) && changed(), resubscribeMs).unref();
      });
    }
  }

  watchOutput({ id, space }: Pane, changed: () => void, signal: AbortSignal): void {
    const isNews = (line: string): boolean => line.startsWith(`%output ${id} `) || layoutNews.test(line);
    const listener = this.#listen(space, "ignore-size", (line) => isNews(line) && changed()).on("close", changed);
    signal.addEventListener("abort", () => listener.stdin?.end());
  }

  /** With `synchronize-panes`, keys would also reach the window's other panes, such as a shell. */
  async #unsynchronized(id: string, commands: string[][]): Promise<string[][]> {
    if (!this.#synchronized.has(id)) return commands;
    const option = ["-t", id, "synchronize-panes"];
    const isOwn = (await this.#run(["show-options", "-pqv", ...option])).trim() === "on";
    const restore = isOwn ? ["set-option", "-p", ...option, "on"] : ["set-option", "-pu", ...option];
    return [["set-option", "-p", ...option, "off"], ...commands, restore];
  }

  /** A control client. It ends when its stdin does, and so with the server. */
  #listen(space: string, flags: string, onLine: (line: string) => unknown): ChildProcess {
    const args = ["-u", "-N", "-S", this.#socket, "-C", "attach-session", "-E", "-f", flags, "-t", space];
    const child = spawn("tmux", args, {
      env: this.#env(),
      cwd: "/",
      windowsHide: true,
      stdio: ["pipe", "pipe", "ignore"],
    });
    child.on("error", () => {}).stdin.on("error", () => {});
    createInterface(child.stdout).on("line", onLine);
    return child;
  }

  /** The people who are attached. */
  async #clients(): Promise<{ name: string; space: string; pane: string; activity: number; isFocused: boolean }[]> {
    const format = "#{client_flags} #{client_activity} #{session_id} #{pane_id} #{client_name}";
    const lines = (await this.#run(["list-clients", "-F", format])).split("\n");
    return lines.flatMap((line) => {
      const [flags = "", activity, space = "", pane = "", name] = line.split(" ");
      if (!name || flags.includes("control-mode")) return [];
      return { name, space, pane, activity: Number(activity), isFocused: flags.includes("focused") };
    });
  }

  async #show({ id }: Pane, format: string): Promise<string> {
    return (await this.#run(["display-message", "-p", "-t", id, format])).trim();
  }

  #run(...commands: string[][]): Promise<string> {
    return runTmux(commands, { socket: this.#socket, env: this.#env(), timeoutMs: answerMs });
  }
}
