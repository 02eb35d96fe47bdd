import type { Environment } from "../../actors/presence/ports.ts";
import type { HostKind } from "../../machines/hosts/workspace.ts";
import type { Screen } from "../protocol/commands/hosts.ts";

export interface Pane {
  id: string;
  /** Never reused, unlike the id. */
  terminal: string;
  tab: string;
  /** Null where the host makes the name up. */
  tabLabel: string | null;
  /** A tmux session, or a Herdr workspace. */
  space: string;
  spaceLabel: string;
  /** The session file that the host itself resumes here after a restart. */
  resumes: string | null;
}

export interface Layout {
  /** Changes when the host restarts, after which its ids may name other things. */
  boot: string;
  panes: Pane[];
}

export interface PaneOrder {
  argv: readonly string[];
  cwd: string;
  env: Environment;
  label: string;
  /** Beside a pane, as a new tab of a space, or as the first tab of a new space. */
  where: { beside: Pane; below: boolean } | { space: string } | { newSpace: string };
}

/** What a host shows beside a pane. */
export interface Badge {
  name: string;
  role: string;
  duty: string;
  task: string;
  state: string;
  /** Sorts by chain of command. */
  order: string;
}

/** The longest that a host may take over a call that only reads. */
export const answerMs = 3000;

/** Where panes live. A call throws if the host is slow or absent. No call but `focus` moves the user's focus. */
export interface Host {
  readonly kind: HostKind;
  layout(): Promise<Layout>;
  /** The terminal and first process of the pane that has, or before a move had, this id. Null if there is none. */
  find(id: string, layout: Layout): Promise<{ terminal: string; pid: number } | null>;
  /** Returns the new pane's id. */
  open(order: PaneOrder): Promise<string>;
  close(pane: Pane): Promise<void>;
  focus(pane: Pane): Promise<void>;
  hasFocus(pane: Pane): Promise<boolean>;
  read(pane: Pane, options: { ansi: boolean }): Promise<Screen>;
  /** As one paste. */
  paste(pane: Pane, text: string): Promise<void>;
  /** As a terminal would send them. */
  sendKeys(pane: Pane, bytes: string): Promise<void>;
  labelTab(pane: Pane, label: string): Promise<void>;
  /** Null takes it off. */
  showBadge(pane: Pane, badge: Badge | null): Promise<void>;
  /** Calls `changed` when panes of these spaces may have come, gone or moved. Each call replaces the one before. */
  subscribe(spaces: ReadonlySet<string>, changed: () => void): void;
  /** Calls `changed` when the pane's screen may have changed. */
  watchOutput(pane: Pane, changed: () => void, signal: AbortSignal): void;
}
