import { existsSync } from "node:fs";
import type { Site } from "../../actors/train/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { History } from "../../machines/train/admission.ts";
import { projectFileName } from "../../machines/train/project.ts";
import { listed } from "../../machines/words.ts";
import { git } from "../git/git.ts";
import { uncommittedIn } from "../git/uncommitted.ts";
import { detachedBranches } from "./obstacles.ts";
import { findBase, isAncestor, listRefs, trackingRef } from "./upstream.ts";

const pinOf = (car: string): string => `refs/straw-boss/cars/${car}`;

async function updateRefs({ repository, env }: Site, lines: readonly string[]): Promise<void> {
  if (lines.length > 0) await git(repository, ["update-ref", "--stdin"], { env, input: `${lines.join("\n")}\n` });
}

/** A ref of its own keeps a car's commit, whatever becomes of its branch. */
export const pin = (site: Site, cars: readonly { id: string; head: string }[]): Promise<void> =>
  updateRefs(
    site,
    cars.map(({ id, head }) => `update ${pinOf(id)} ${head}`),
  );

export const unpin = (site: Site, cars: readonly string[]): Promise<void> =>
  updateRefs(
    site,
    cars.map((id) => `delete ${pinOf(id)}`),
  );

async function unsavedPaths(worktree: string, { env }: Site): Promise<string[]> {
  if (!worktree || !existsSync(worktree)) return [];
  const changes = await uncommittedIn(worktree, { env });
  return changes.map((line) => line.slice(3)).filter((path) => path !== projectFileName);
}

interface Heads {
  heads: { branch: string; head: string }[];
  /** The refs of the local base, and of the remote's as last seen. The second may not exist. */
  tips: string[];
}

/** The commit of each local or remote-tracking branch. Refuses those that are unknown or have unfinished work. */
export async function headsOf(site: Site, branches: readonly string[]): Promise<Heads> {
  const { repository, rules } = site;
  const refsOf = (branch: string): string[] => [`refs/heads/${branch}`, `refs/remotes/${branch}`];
  const patterns = branches.filter((branch) => !branch.includes("\0")).flatMap(refsOf);
  const [refs, detached] = await Promise.all([listRefs(site, patterns), detachedBranches(repository)]);
  const heads: Heads["heads"] = [];
  const faults: string[] = [];
  for (const branch of new Set(branches)) {
    const [head, worktree = ""] =
      refsOf(branch)
        .map((ref) => refs.get(ref))
        .find(Boolean) ?? [];
    const changes = await unsavedPaths(worktree, site);
    if (!head) faults.push(`${branch} is unknown: ${repository} has no such branch`);
    else if (branch === rules.base) faults.push(`${branch} is the base itself`);
    else if (detached.has(branch)) faults.push(`${detached.get(branch)}; finish or abort that`);
    else if (changes.length > 0)
      faults.push(`${branch} has uncommitted changes in ${worktree} (${listed(changes)}); commit or remove them`);
    else heads.push({ branch, head });
  }
  if (faults.length > 0) throw new Refusal("unfit-car", `${faults.join(". ")}. Nothing was queued.`);
  const { remote } = await findBase(site, refs);
  return { heads, tips: [`refs/heads/${rules.base}`, ...(remote ? [trackingRef(remote, rules.base)] : [])] };
}

/** Those of the commits that the base does not have, as after a reset. Git may have pruned them. */
export async function missingFromBase(
  site: Site,
  tips: readonly string[],
  commits: ReadonlySet<string>,
): Promise<Set<string>> {
  const missing = new Set(commits);
  for (const tip of tips) {
    for (const commit of missing) if (await isAncestor(site, commit, tip).catch(() => false)) missing.delete(commit);
  }
  return missing;
}

/** What lies between the base and these heads. */
export async function historyOf(site: Site, tips: readonly string[], heads: readonly string[]): Promise<History> {
  const { repository, env } = site;
  const input = `${[...heads, ...tips.map((tip) => `^${tip}`)].join("\n")}\n`;
  // A queued car's commit is missing if the repository was cloned anew. Its train drops it.
  const args = ["rev-list", "--boundary", "--ignore-missing", "--no-commit-header", "--format=%m %H %T %P", "--stdin"];
  const rows = (await git(repository, args, { env, input })).split("\n").filter(Boolean);
  return new Map(
    rows.map((row) => {
      const [side, commit = "", tree = "", ...parents] = row.trim().split(" ");
      return [commit, { tree, parents: side === "-" ? null : parents }];
    }),
  );
}
