import { lstat } from "node:fs/promises";
import type { Reaping } from "../../actors/reaper/reaper.ts";
import type { Registry } from "../../actors/runtime/registry.ts";
import { reasonsOfEvidence, reasonsOfOccupancy } from "../../machines/reaper/evidence.ts";
import { reasonOf } from "../../machines/refusal.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import { platform } from "../procs/platform.ts";
import type { GitWorktrees } from "../subagent/worktrees.ts";
import type { Furnisher } from "./furnisher.ts";
import { gatherEvidence } from "./gather-evidence.ts";
import { agentsIn, isWithin, pidsIn, realPathOf } from "./occupants.ts";

const isGone = (path: string): Promise<boolean> =>
  lstat(path).then(
    () => false,
    ({ code }: NodeJS.ErrnoException) => code === "ENOENT",
  );

export function gitReaping(actors: Registry, worktrees: GitWorktrees, furnisher: Furnisher): Reaping {
  async function judge(worktree: Worktree, isPinned: () => boolean, remove: boolean): Promise<string[]> {
    const { path } = worktree;
    const occupancy = (pids: number[]): string[] =>
      reasonsOfOccupancy({ isPinned: isPinned(), agents: agentsIn(actors, path).map(({ about }) => about.name), pids });
    if (occupancy([]).length > 0 || (await isGone(path))) return occupancy([]);
    // A copy of a state folder knows the original's worktrees, and git would follow a link to any other.
    if (!isWithin(worktrees.folder)(realPathOf(path))) return ["it lies outside this state folder"];
    let trouble = "the evidence is unreadable";
    try {
      // Processes first: one that wrote a file and ended between the two looks must not slip through both.
      const pids = pidsIn(await platform.pathsInUse(), path);
      const evidence = await gatherEvidence(path, await furnisher.rebuildable(worktree));
      const reasons = [...occupancy(pids), ...reasonsOfEvidence(evidence)];
      trouble = "it could not be removed";
      // Unforced, git looks once more itself. It refuses any worktree with submodules, though.
      if (remove && reasons.length === 0) await worktrees.remove(worktree, { force: evidence.hasSubmodules });
      return reasons;
    } catch (error) {
      return [`${trouble}: ${reasonOf(error)}`];
    }
  }

  return {
    judge: (worktree, isPinned) => judge(worktree, isPinned, false),
    reap: (worktree, isPinned) => worktrees.forRemoval(worktree, () => judge(worktree, isPinned, true)),
    forget: (worktree) => furnisher.forget(worktree),
  };
}
