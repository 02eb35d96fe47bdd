import { listed } from "../words.ts";

/** What stands in a worktree, or in one of its submodules. Paths are from the worktree's top. */
export interface Evidence {
  changed: string[];
  untracked: string[];
  /** Files whose changes git does not report: `skip-worktree` and `assume-unchanged`. */
  hidden: string[];
  /** Files that hold more than their commit, since a filter strips them. */
  stripped: string[];
  /** Neither a rebuildable cache, nor as set-up left them. */
  ignored: string[];
  /** Reachable from its HEAD or that one's reflog, and from no branch, tag or stash. */
  commits: string[];
  /** Submodules with commits that none of their remotes has. */
  submodules: string[];
  /** Submodules with linked worktrees, which would lose their repository. */
  lenders: string[];
  /** A rebase, merge or the like that is under way. */
  operations: string[];
  locks: string[];
}

export interface Occupancy {
  isPinned: boolean;
  /** Names of living agents that own it, or work in it. */
  agents: string[];
  pids: number[];
}

export const noEvidence = (): Evidence => ({
  changed: [],
  untracked: [],
  hidden: [],
  stripped: [],
  ignored: [],
  commits: [],
  submodules: [],
  lenders: [],
  operations: [],
  locks: [],
});

const shown = 3;

const reason = (words: string, found: readonly (string | number)[]): string[] =>
  found.length > 0 ? [`${words}: ${listed(found.map(String), shown)}`] : [];

export const reasonsOfOccupancy = ({ isPinned, agents, pids }: Occupancy): string[] => [
  ...(isPinned ? ["it is pinned"] : []),
  ...reason("a living agent works there", agents),
  ...reason("a process is inside", pids),
];

export const reasonsOfEvidence = (evidence: Evidence): string[] => [
  ...reason("it is locked", evidence.locks),
  ...reason("git is in the middle of something", evidence.operations),
  ...reason("changed files", evidence.changed),
  ...reason("untracked files", evidence.untracked),
  ...reason("hidden files (skip-worktree or assume-unchanged)", evidence.hidden),
  ...reason("files with content that a git filter keeps out of commits", evidence.stripped),
  ...reason("ignored files that are not as set-up made them", evidence.ignored),
  ...reason("commits held only there", evidence.commits),
  ...reason("submodule commits held only there", evidence.submodules),
  ...reason("submodules with worktrees of their own", evidence.lenders),
];
