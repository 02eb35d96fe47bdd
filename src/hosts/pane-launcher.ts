import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Core } from "../../actors/core.ts";
import { Turns } from "../../actors/fleet/turns.ts";
import { paneOf } from "../../actors/hosts/pane-of.ts";
import type { Folders, PaneWorks, Started } from "../../actors/hosts/ports.ts";
import type { Launch } from "../../actors/presence/ports.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { ProcessId } from "../../machines/chart.ts";
import type { PaneRef } from "../../machines/hosts/pane.ts";
import { plainName } from "../../machines/hosts/plain-name.ts";
import { folderOf, type HostKind } from "../../machines/hosts/workspace.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import type { PiCommand } from "../launch/pi-command.ts";
import { identify } from "../procs/processes.ts";
import type { Layout, Pane, PaneOrder } from "./host.ts";
import { type Hosts, tabOf } from "./hosts.ts";
import type { Panes } from "./panes.ts";
import { refOf } from "./placement.ts";
import { terminalUse } from "./terminal-use.ts";
import type { Site, Workspaces } from "./workspaces.ts";

export interface PaneLauncherParts {
  hosts: Hosts;
  workspaces: Workspaces;
  panes: Panes;
  folders: Folders;
  piCommand: PiCommand;
  agentFolder: string;
  subagentPanes: Readonly<Record<HostKind, boolean>>;
}

export interface CommandOrder {
  workspace: string;
  label: string;
  argv: readonly string[];
  cwd?: string;
}

type Program = Omit<PaneOrder, "where">;
type Opened = { pane: Pane; process: ProcessId };

/**
 * Fixed text: the folder, the files and the program are its arguments. A host that cannot enter a folder
 * starts elsewhere in silence, and a pane that closes takes the reason with it.
 */
const wrapper = (run: string): string[] => [
  "/bin/sh",
  "-c",
  `exec 2>>"$2"; cd -- "$1" || exit; kept=$3; shift 3; ${run}`,
  "sb",
];
const runAlone = wrapper('exec "$@"');
const runAndStay = wrapper(
  '"$@"; rm -- "$kept" 2>/dev/null && echo "Ended. This pane closes once the result is delivered, or in a while." && exec cat >/dev/null',
);

/** These describe the terminal that the environment came from, and the host sets its own. */
const ofTerminal =
  /^(TERM|TERM_PROGRAM.*|COLORTERM|COLUMNS|LINES|PWD|OLDPWD|SHLVL|_|(KITTY|ITERM|WEZTERM|GHOSTTY)_.*)$/;

/** Starts pis and commands in panes, and closes those panes. */
export class PaneLauncher implements PaneWorks {
  readonly #core: Core;
  readonly #parts: PaneLauncherParts;
  readonly #commands: Collection<CommandOrder & { pane: PaneRef }>;
  /** Two openings must not both make the same space, and a child goes below the one before it. */
  readonly #turns = new Turns();
  /** The terminals of children, each with its launcher, oldest first. */
  readonly #children = new Map<string, string>();

  constructor(core: Core, parts: PaneLauncherParts) {
    this.#core = core;
    this.#parts = parts;
    this.#commands = core.runtime.collection("command-pane");
  }

  async startSession(
    launch: Launch,
    where: { workspace: string; tab: string | null; label: string },
  ): Promise<Started | null> {
    const site = this.#parts.workspaces.get(where.workspace);
    if (!site) return null;
    const program = await this.#piProgram(launch, runAlone, where.label);
    const { pane, process } = await this.#turns.take(site.host, () => this.#openIn(site, where.tab, program));
    const tab = tabOf(site.host, pane.tab);
    return { process, pane: refOf(site.host, pane), ownTab: tab === where.tab ? null : tab };
  }

  async startChild(launch: Launch, { parent, label }: { parent: string; label: string }): Promise<ProcessId | null> {
    const { hosts, folders, subagentPanes } = this.#parts;
    const launcher = this.#core.runtime.actors.get(parent);
    const ref = launcher && paneOf(launcher);
    if (!ref || !subagentPanes[hosts.at(ref.host).kind]) return null;
    // Headless, pi goes on untrusted where nobody has answered. In a pane it would wait.
    const trust = await folders.check(launch.cwd);
    const trusted = launch.trusted ?? (trust === "settled" ? null : trust === "trusted");
    const program = await this.#piProgram({ ...launch, trusted }, runAndStay, label);
    const openBeside = async (): Promise<ProcessId | null> => {
      const panes = (await hosts.look(ref.host))?.panes ?? [];
      const own = panes.find(({ terminal }) => terminal === ref.terminal);
      if (!own) return null;
      const siblings = [...this.#children].flatMap(([terminal, of]) =>
        of === parent ? panes.filter((pane) => pane.terminal === terminal && pane.tab === own.tab) : [],
      );
      const where = { beside: siblings.at(-1) ?? own, below: siblings.length > 0 };
      const { pane, process } = await this.#open(ref.host, { ...program, where });
      this.#children.set(pane.terminal, parent);
      return process;
    };
    // A window with no room left must not cost the child its task.
    return this.#turns.take(ref.host, openBeside).catch(() => null);
  }

  /** A tab that runs a command, unless the workspace has the one of this label already. */
  async openCommand(order: CommandOrder): Promise<PaneRef> {
    const { workspace, label, argv, cwd = folderOf(workspace) } = order;
    const site = this.#parts.workspaces.get(workspace);
    if (!site) throw new Refusal("no-host", `${workspace} is in neither tmux nor Herdr, so it has no tabs.`);
    return this.#turns.take(site.host, async () => {
      const key = `${workspace}#${label}`;
      const known = this.#commands.get(key)?.pane;
      if (known && (await this.exists(known))) return known;
      const env = { ...this.#core.environments.of(workspace), PI_CODING_AGENT_DIR: this.#parts.agentFolder };
      const program = { argv: [...runAlone, cwd, "/dev/tty", "", ...argv], cwd, env, label };
      const pane = refOf(site.host, (await this.#openIn(site, null, program)).pane);
      this.#commands.put(key, { ...order, pane }, workspace);
      return pane;
    });
  }

  async closeCommands(workspace: string): Promise<void> {
    for (const { pane } of this.#commands.list(workspace)) await this.close(pane);
  }

  async reopenCommands(workspace: string): Promise<void> {
    for (const order of this.#commands.list(workspace)) await this.openCommand(order).catch(() => {});
  }

  async keep(actor: string): Promise<void> {
    await writeFile(this.#fileOf(actor, "keep-pane"), "").catch(() => {});
  }

  async close(ref: PaneRef): Promise<void> {
    this.#children.delete(ref.terminal ?? "");
    await this.#withPane(ref, (pane) => this.#parts.hosts.at(ref.host).close(pane));
    // Its tab may have gone with it, and nobody may be listening to this host any more.
    await this.#parts.hosts.look(ref.host);
  }

  async isInBackground({ pid }: ProcessId): Promise<boolean> {
    return (await terminalUse(pid)) === "background";
  }

  labelTab(ref: PaneRef, label: string): Promise<void> {
    return this.#withPane(ref, (pane) => this.#parts.hosts.at(ref.host).labelTab(pane, plainName(label, "main")));
  }

  exists(ref: PaneRef): Promise<boolean | null> {
    return this.#parts.panes.exists(ref);
  }

  async #withPane({ host, terminal }: PaneRef, work: (pane: Pane) => Promise<void>): Promise<void> {
    const pane = (await this.#parts.hosts.look(host))?.panes.find((other) => other.terminal === terminal);
    if (pane)
      await work(pane).catch((error: unknown) =>
        this.#core.runtime.log.info({ host, cause: reasonOf(error) }, "pane left as it is"),
      );
  }

  #fileOf(actor: string, name: string): string {
    return join(dirname(this.#core.launcher.transcriptPath(actor)), name);
  }

  async #piProgram(launch: Launch, run: string[], label: string): Promise<Program> {
    const { argv, env } = this.#parts.piCommand.of(launch);
    const [errors, kept] = [this.#fileOf(launch.actor, "stderr.log"), this.#fileOf(launch.actor, "keep-pane")];
    await mkdir(dirname(errors), { recursive: true, mode: 0o700 });
    await Promise.all([writeFile(errors, "", { mode: 0o600 }), rm(kept, { force: true })]);
    return { argv: [...run, launch.cwd, errors, kept, ...argv], cwd: launch.cwd, env, label };
  }

  async #openIn(site: Site, tab: string | null, program: Program): Promise<Opened> {
    const { hosts, workspaces } = this.#parts;
    const layout = await hosts.look(site.host);
    // A silent Herdr may still have the workspace, and would make a second. tmux refuses a name that it has.
    if (!layout && hosts.at(site.host).kind === "herdr") throw new Error(`${site.host} does not answer`);
    const space = layout && workspaces.spaceOf(workspaces.get(site.id) ?? site, layout);
    const beside = layout?.panes.findLast((pane) => pane.space === space && tabOf(site.host, pane.tab) === tab);
    const where = beside ? { beside, below: false } : space ? { space } : { newSpace: site.label };
    const opened = await this.#open(site.host, { ...program, where });
    workspaces.bind(site.id, site.host, opened.layout, opened.pane);
    return opened;
  }

  async #open(address: string, order: PaneOrder): Promise<Opened & { layout: Layout }> {
    const host = this.#parts.hosts.at(address);
    const env = Object.fromEntries(Object.entries(order.env).filter(([name]) => name && !ofTerminal.test(name)));
    const id = await host.open({ ...order, env, label: plainName(order.label, "main") });
    const layout = await this.#parts.hosts.look(address);
    const found = layout && (await host.find(id, layout));
    const pane = layout?.panes.find(({ terminal }) => terminal === found?.terminal);
    const process = found && identify(found.pid);
    if (layout && pane && process) return { layout, pane, process };
    if (pane) await host.close(pane).catch(() => {});
    throw new Error(layout ? "it ended at once" : `${address} does not answer`);
  }
}
