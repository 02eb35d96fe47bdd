import type { ProcessId } from "../../machines/chart.ts";
import type { FolderTrust } from "../../machines/hosts/opening.ts";
import type { PaneRef } from "../../machines/hosts/pane.ts";
import type { Launch } from "../presence/ports.ts";

export interface Started {
  process: ProcessId;
  pane: PaneRef | null;
  ownTab: string | null;
}

/** What the actors have done in panes. */
export interface PaneWorks {
  /** In a new tab of the workspace's host or, if `tab` is still there, in that. Null where it has no host. */
  startSession(
    launch: Launch,
    where: { workspace: string; tab: string | null; label: string },
  ): Promise<Started | null>;
  /** Beside its launcher. Null where it is to run headless. */
  startChild(launch: Launch, where: { parent: string; label: string }): Promise<ProcessId | null>;
  /** Lets a child's pane stay when its pi ends. */
  keep(actor: string): Promise<void>;
  /** Does nothing if that very pane is gone, or its host is silent. */
  close(pane: PaneRef): Promise<void>;
  /** Whether it is suspended or a background job, so that its pane shows another program. */
  isInBackground(process: ProcessId): Promise<boolean>;
  labelTab(pane: PaneRef, label: string): Promise<void>;
  /** Null if its host does not answer. */
  exists(pane: PaneRef): Promise<boolean | null>;
}

export interface Folders {
  /** Throws if no pi can be started there. */
  check(folder: string): Promise<FolderTrust>;
  rememberTrust(folder: string): void;
}
