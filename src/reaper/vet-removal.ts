import { resolve, sep } from "node:path";
import type { Procs } from "../../actors/procs/procs.ts";
import type { Registry } from "../../actors/runtime/registry.ts";
import { reasonsOfOccupancy } from "../../machines/reaper/evidence.ts";
import { Refusal } from "../../machines/refusal.ts";
import { tryGit } from "../git/git.ts";
import { platform } from "../procs/platform.ts";
import { expandHome } from "../protocol/paths.ts";
import { commandsOf } from "../protocol/shell-words.ts";
import { records } from "./ignored-files.ts";
import { agentsIn, pidsIn, realPathOf } from "./occupants.ts";

const mostRemovals = 100;

/** Each `git worktree remove` in a shell line, with the folder that it runs in. Null is a target that the shell works out. */
function removalsIn(line: string, start: string): { cwd: string; target: string | null }[] {
  const isPlain = (word: string | undefined): word is string => word !== undefined && !/[$*?{]/.test(word);
  let shellFolder = start;
  return commandsOf(line).flatMap(([program = "", ...words]) => {
    if (program === "cd" && isPlain(words[0])) shellFolder = resolve(shellFolder, expandHome(words[0]));
    const verb = words.findIndex((word, index) => word === "remove" && words[index - 1] === "worktree");
    if (!/(^|\/)git$/.test(program) || verb < 0) return [];
    const moves = words.filter((word, index) => words[index - 1] === "-C" && isPlain(word));
    const target = words.slice(verb + 1).find((word) => !word.startsWith("-"));
    return { cwd: resolve(shellFolder, ...moves.map(expandHome)), target: isPlain(target) ? expandHome(target) : null };
  });
}

/** git takes a path, or the end of one. */
async function worktreesMeant(cwd: string, target: string | null): Promise<string[]> {
  const { stdout } = await tryGit(cwd, ["worktree", "list", "--porcelain", "-z"]);
  const [, ...linked] = records(stdout).flatMap((line) => (line.startsWith("worktree ") ? resolve(line.slice(9)) : []));
  if (target === null) return linked;
  return linked.filter((path) => realPathOf(path) === realPathOf(resolve(cwd, target)) || path.endsWith(sep + target));
}

export async function vetRemoval(
  { actors, procs }: { actors: Registry; procs: Procs },
  line: string,
  asker: { id: string | undefined; cwd: string },
): Promise<void> {
  const removals = removalsIn(line, asker.cwd).slice(0, mostRemovals);
  if (removals.length === 0) return;
  const [inUse, owned] = await Promise.all([platform.pathsInUse().catch(() => new Map()), procs.list()]);
  for (const { owner, process } of owned) if (owner === asker.id) inUse.delete(process.pid);
  for (const { cwd, target } of removals) {
    for (const path of await worktreesMeant(cwd, target)) {
      const agents = agentsIn(actors, path).flatMap(({ id, about }) => (id === asker.id ? [] : about.name));
      const [reason] = reasonsOfOccupancy({ isPinned: false, agents, pids: pidsIn(inUse, path) });
      if (!reason) continue;
      const remedy = target ? "Wait until they have ended" : "Name the worktree by its plain path";
      throw new Refusal(
        "worktree-in-use",
        `${path} must not be removed now (${reason}). ${remedy}, or leave it to sb reap.`,
      );
    }
  }
}
