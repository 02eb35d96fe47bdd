import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { Screen } from "../protocol/commands/hosts.ts";
import { statePaths } from "../protocol/paths.ts";
import { callHerdr, HerdrError, sendToHerdr } from "./herdr-socket.ts";
import type { Badge, Host, Layout, Pane, PaneOrder } from "./host.ts";

interface HerdrPane {
  pane_id: string;
  terminal_id: string;
  workspace_id: string;
  tab_id: string;
  focused: boolean;
  agent?: string;
  agent_session?: { value: string };
}

interface Snapshot {
  workspaces: { workspace_id: string; label: string }[];
  tabs: { tab_id: string; label: string }[];
  panes: HerdrPane[];
}

const source = "straw-boss";
const layoutNews = [
  ...["pane.closed", "pane.exited", "pane.moved", "tab.closed", "tab.renamed"],
  ...["workspace.closed", "workspace.renamed"],
].map((type) => ({ type }));
const commandOrder = ["workspace_order", { token: "sb_order" }, "tab_order", "pane_order"];
const openMs = 10_000;
const resubscribeMs = 1000;
/** Herdr has no event for output, so a screen that somebody watches is read this often. */
const outputLookMs = 120;

export const hasPiIntegration = (): boolean =>
  existsSync(join(statePaths().agent, "extensions", "herdr-agent-state.ts"));

export class HerdrHost implements Host {
  readonly kind = "herdr";
  readonly #socket: string;
  #subscription: Socket | undefined;
  #boot = "";
  /** The start of Herdr that has been told the order of its agent list. */
  #orderedBoot: string | undefined;
  /** The state that was reported for a terminal. */
  readonly #reported = new Map<string, string>();

  constructor(socket: string) {
    this.#socket = socket;
  }

  async layout(): Promise<Layout> {
    const [{ snapshot }, file] = await Promise.all([
      this.#call<{ snapshot: Snapshot }>("session.snapshot", {}),
      stat(this.#socket),
    ]);
    const spaces = new Map(snapshot.workspaces.map(({ workspace_id, label }) => [workspace_id, label]));
    const tabs = new Map(snapshot.tabs.map(({ tab_id, label }) => [tab_id, /^\d+$/.test(label) ? null : label]));
    const panes = snapshot.panes.map((pane) => ({
      id: pane.pane_id,
      terminal: pane.terminal_id,
      tab: pane.tab_id,
      tabLabel: tabs.get(pane.tab_id) ?? null,
      space: pane.workspace_id,
      spaceLabel: spaces.get(pane.workspace_id) ?? "",
      resumes: pane.agent_session?.value ?? null,
    }));
    // Herdr names no start of its own, but makes its socket anew for each.
    this.#boot = String(file.mtimeMs);
    return { boot: this.#boot, panes };
  }

  async find(id: string): Promise<{ terminal: string; pid: number } | null> {
    try {
      const [{ pane }, { process_info }] = await Promise.all([
        this.#call<{ pane: HerdrPane }>("pane.current", { caller_pane_id: id }),
        this.#call<{ process_info: { shell_pid: number } }>("pane.process_info", { pane_id: id }),
      ]);
      return { terminal: pane.terminal_id, pid: process_info.shell_pid };
    } catch (error) {
      if (error instanceof HerdrError && error.code === "pane_not_found") return null;
      throw error;
    }
  }

  /** Only `layout.apply` runs an argv, and it makes a tab. So a pane beside another starts as a tab, and moves. */
  async open({ argv, cwd, env, label, where }: PaneOrder): Promise<string> {
    let target: { tab_id: string } | { workspace_id: string };
    if ("newSpace" in where) {
      const made = await this.#call<{ tab: { tab_id: string } }>(
        "workspace.create",
        { cwd, label: where.newSpace },
        openMs,
      );
      target = { tab_id: made.tab.tab_id };
    } else target = { workspace_id: "space" in where ? where.space : where.beside.space };
    const params = { ...target, tab_label: label, focus: false, root: { type: "pane", command: argv, cwd, env } };
    const { layout } = await this.#call<{ layout: { root: { pane_id: string } } }>(
      "layout.apply",
      params,
      openMs,
    ).catch(async (error: unknown) => {
      if ("tab_id" in target) await this.#call("tab.close", target).catch(() => {});
      throw error;
    });
    const { pane_id } = layout.root;
    if ("beside" in where) {
      const { tab, id } = where.beside;
      const destination = { type: "tab", tab_id: tab, target_pane_id: id, split: where.below ? "down" : "right" };
      // Where it cannot move, as into a zoomed tab, it keeps its own.
      await this.#call("pane.move", { pane_id, destination, focus: false }).catch(() => {});
    }
    return pane_id;
  }

  async close({ id }: Pane): Promise<void> {
    await this.#call("pane.close", { pane_id: id });
  }

  async focus({ id }: Pane): Promise<void> {
    await this.#call("pane.focus", { pane_id: id });
  }

  async hasFocus(pane: Pane): Promise<boolean> {
    return (await this.#get(pane)).focused;
  }

  async read({ id }: Pane, { ansi }: { ansi: boolean }): Promise<Screen> {
    type Rects = { layout: { panes: { pane_id: string; rect: { width: number; height: number } }[] } };
    const [{ read }, { layout }] = await Promise.all([
      this.#call<{ read: { text: string } }>("pane.read", {
        pane_id: id,
        source: "visible",
        format: ansi ? "ansi" : "text",
      }),
      this.#call<Rects>("pane.layout", { pane_id: id }),
    ]);
    const { width = 0, height = 0 } = layout.panes.find(({ pane_id }) => pane_id === id)?.rect ?? {};
    return { text: read.text.replaceAll("\r\n", "\n"), columns: width, rows: height, cursor: null };
  }

  async paste({ id }: Pane, text: string): Promise<void> {
    await this.#call("pane.send_input", { pane_id: id, text });
  }

  async sendKeys({ id }: Pane, bytes: string): Promise<void> {
    await this.#call("pane.send_text", { pane_id: id, text: bytes });
  }

  async labelTab({ tab }: Pane, label: string): Promise<void> {
    await this.#call("tab.rename", { tab_id: tab, label });
  }

  async showBadge(pane: Pane, badge: Badge | null): Promise<void> {
    const fields = ["name", "role", "duty", "task", "order"] as const;
    const tokens = Object.fromEntries(fields.map((field) => [`sb_${field}`, badge?.[field] || null]));
    // The agent's display name needs no change to the user's config, unlike tokens.
    const shown = badge
      ? { display_agent: `${badge.role === "subagent" ? "└ " : ""}${badge.name} · ${badge.duty || badge.role}` }
      : { clear_display_agent: true };
    await this.#call("pane.report_metadata", { pane_id: pane.id, source, tokens, ...shown });
    await this.#showState(pane, badge?.state);
    if (!badge || this.#orderedBoot === this.#boot) return;
    const sort = commandOrder.map((field) => ({ field, order: "asc" }));
    await this.#call("agent.view.set", { source, label: "command", sort });
    this.#orderedBoot = this.#boot;
  }

  subscribe(spaces: ReadonlySet<string>, changed: () => void): void {
    if (spaces.size === 0) this.#subscription?.destroy();
    if (spaces.size === 0 || this.#subscription) return;
    // The acknowledgement is a line too, and so closes the gap since the last look.
    this.#subscription = sendToHerdr(this.#socket, "events.subscribe", { subscriptions: layoutNews }, changed);
    this.#subscription.on("close", () => {
      changed();
      setTimeout(() => {
        this.#subscription = undefined;
        changed();
      }, resubscribeMs).unref();
    });
  }

  watchOutput(_pane: Pane, changed: () => void, signal: AbortSignal): void {
    const timer = setInterval(changed, outputLookMs);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** Herdr's pi integration owns the state, and hears of dialogs from the extension. Without it, pi always looks idle. */
  async #showState(pane: Pane, activity: string | undefined): Promise<void> {
    const state = activity === "waiting" ? "blocked" : activity === "working" ? activity : undefined;
    if (state === this.#reported.get(pane.terminal)) return;
    const about = { pane_id: pane.id, source };
    if (!state) {
      await this.#call("pane.clear_agent_authority", about);
      return void this.#reported.delete(pane.terminal);
    }
    const { agent = "pi" } = await this.#get(pane);
    if (agent !== "pi" || hasPiIntegration()) return;
    this.#reported.set(pane.terminal, state);
    await this.#call("pane.report_agent", { ...about, agent, state });
  }

  async #get({ id }: Pane): Promise<HerdrPane> {
    return (await this.#call<{ pane: HerdrPane }>("pane.get", { pane_id: id })).pane;
  }

  #call<Result>(method: string, params: object, timeoutMs?: number): Promise<Result> {
    return callHerdr(this.#socket, method, params, timeoutMs);
  }
}
