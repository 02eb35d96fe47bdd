import type { ProcessId } from "../chart.ts";

/** What a process inherited in its environment. Nothing here is believed before its MAC is checked. */
export interface Marks {
  token?: string | undefined;
  slot?: string | undefined;
  /** The pid of the tmux server in whose pane it began. */
  tmux?: number | undefined;
}

export interface SeenProcess extends ProcessId {
  parent: number;
  startedAt: number;
  cpuMs: number;
  /** It is on a core, or waits for one. */
  isRunnable: boolean;
  memory: number;
  command: string;
  marks: Marks;
  /** A host such as tmux, or a daemon such as Gradle's. A name may spare a process, and never condemns one. */
  isShared: boolean;
}

export interface Ownership {
  process: SeenProcess;
  owner: string;
  /** It is the owner's own process. */
  isAgent: boolean;
}

export interface OwnershipFacts {
  server: number;
  /** The living agent that this very process is. */
  agentOf(process: ProcessId): string | undefined;
  /** The owner that the marks prove. */
  markedOwner(marks: Marks): string | null;
}

/**
 * A process belongs to the agent that it is, else to the owner whose mark it bears, else to its parent's owner.
 * A shared one hands its mark to whatever anybody starts through it, so from there on that mark proves nothing.
 */
export function ownershipsOf(table: readonly SeenProcess[], facts: OwnershipFacts): Ownership[] {
  const byPid = new Map(table.map((process) => [process.pid, process]));
  const hostOwner = (pid: number | undefined): string | null => {
    const host = byPid.get(pid ?? 0);
    return host?.isShared ? facts.markedOwner(host.marks) : null;
  };
  const children = Map.groupBy(table, ({ parent, startedAt }) =>
    // A parent that is younger than its child has only taken over the pid.
    (byPid.get(parent)?.startedAt ?? Number.POSITIVE_INFINITY) <= startedAt ? parent : null,
  );
  const found: Ownership[] = [];
  const open = (children.get(null) ?? []).map((process) => ({
    process,
    inherited: null as string | null,
    diluted: null as string | null,
  }));
  for (const { process, inherited, diluted } of open) {
    const agent = facts.agentOf(process);
    const marked = facts.markedOwner(process.marks);
    const proven = marked === diluted || marked === hostOwner(process.marks.tmux) ? null : marked;
    const isSpared = process.isShared || process.pid === facts.server;
    const owner = isSpared ? null : (agent ?? proven ?? inherited);
    if (owner) found.push({ process, owner, isAgent: agent !== undefined });
    for (const child of children.get(process.pid) ?? []) {
      open.push({ process: child, inherited: owner, diluted: (isSpared && marked) || diluted });
    }
  }
  return found;
}
