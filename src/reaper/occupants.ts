import { realpathSync } from "node:fs";
import { sep } from "node:path";
import type { Actor } from "../../actors/runtime/actor.ts";
import type { Registry } from "../../actors/runtime/registry.ts";
import type { Worktree } from "../../machines/subagent/types.ts";

/** The system names a process's folder without its links. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

export function isWithin(folder: string): (path: string | undefined) => boolean {
  const starts = [folder + sep, realPathOf(folder) + sep];
  return (path) => path !== undefined && starts.some((start) => (path + sep).startsWith(start));
}

/** Also one that waits its turn, and has no process yet. */
export function agentsIn(actors: Registry, folder: string): Actor[] {
  const isInside = isWithin(folder);
  return actors.all().filter(({ about, context }) => {
    const { cwd, worktree } = context as { cwd?: string; worktree?: Worktree | null };
    return about.position && (isInside(cwd) || isInside(worktree?.path));
  });
}

export function pidsIn(inUse: ReadonlyMap<number, string[]>, folder: string): number[] {
  const isInside = isWithin(folder);
  return [...inUse].flatMap(([pid, paths]) => (paths.some(isInside) ? pid : []));
}
