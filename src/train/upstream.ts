import { hash } from "node:crypto";
import type { Site } from "../../actors/train/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Rules } from "../../machines/train/project.ts";
import type { Hold } from "../../machines/train/types.ts";
import { git, tryGit } from "../git/git.ts";

export const networkMs = 5 * 60_000;

export const fingerprintOf = (rules: Rules): string =>
  hash("sha256", JSON.stringify(Object.entries(rules).sort())).slice(0, 16);

export const trackingRef = (remote: string, base: string): string => `refs/remotes/${remote}/${base}`;

export async function isAncestor({ repository, env }: Site, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  const { code, stderr } = await tryGit(repository, ["merge-base", "--is-ancestor", ancestor, commit], { env });
  if (code > 1) throw new Error(`git merge-base failed: ${stderr.trim()}`);
  return code === 0;
}

/** Any other code is a failure of git, and says nothing of the commit. */
export const isMissing = async ({ repository, env }: Site, commit: string): Promise<boolean> =>
  (await tryGit(repository, ["rev-parse", "--verify", "--quiet", `${commit}^{commit}`], { env })).code === 1;

export interface Base {
  local: string;
  /** The one in the rules, else the one whose branch of that name the base tracks, else origin if that has the base. */
  remote: string | null;
}

const refFields = ["objectname", "worktreepath", "symref", "upstream:remotename", "upstream:remoteref"];

/** The `refFields` of each ref, by its full name. */
export type Refs = ReadonlyMap<string, readonly string[]>;

/** The refs that tell of the base, and any others. */
export async function listRefs({ repository, rules: { base }, env }: Site, others: string[] = []): Promise<Refs> {
  const format = `--format=${["refname", ...refFields].map((field) => `%(${field})`).join("%00")}`;
  const names = [`refs/heads/${base}`, trackingRef("origin", base), ...others];
  const rows = (await git(repository, ["for-each-ref", format, ...names], { env })).split("\n");
  return new Map(rows.map((row) => row.split("\0")).map(([ref = "", ...facts]) => [ref, facts]));
}

/** `listed` spares a start of git. */
export async function findBase(site: Site, listed?: Refs): Promise<Base> {
  const { repository, env } = site;
  const { base, remote } = site.rules;
  const refs = listed ?? (await listRefs(site));
  const own = `refs/heads/${base}`;
  const [local, , target, tracked, trackedRef] = refs.get(own) ?? [];
  if (!local) {
    if ((await git(repository, ["rev-list", "-n1", "--all"], { env })) === "")
      throw new Refusal("no-base", `${repository} has no commit yet. Make a first one.`);
    throw new Refusal("no-base", `${repository} has no branch ${base}. Name another with sb train init --base.`);
  }
  // Git lists no checkout under such a name, so the branch would move ahead of its files.
  if (target) {
    const branch = target.replace("refs/heads/", "");
    throw new Refusal("no-base", `${base} is another name for ${branch}. Run: sb train init --base ${branch}`);
  }
  if (remote !== undefined) return { local, remote: remote || null };
  if (tracked && tracked !== "." && trackedRef === own) return { local, remote: tracked };
  return { local, remote: refs.has(trackingRef("origin", base)) ? "origin" : null };
}

export const localTip = async (site: Site): Promise<string> => (await findBase(site)).local;

export async function fetchTip({ repository, rules: { base }, env }: Site, remote: string): Promise<string> {
  const ref = trackingRef(remote, base);
  const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
  const signal = AbortSignal.timeout(networkMs);
  await git(repository, ["fetch", ...quietly, remote, `+refs/heads/${base}:${ref}`], { env, signal });
  return git(repository, ["rev-parse", "--verify", ref], { env });
}

/** As far as is known here. A push does not move every clone's tracking branch, so a no is checked by a fetch. */
export async function isOnBase(site: Site, commit: string): Promise<boolean> {
  const { local, remote } = await findBase(site);
  if (!remote) return isAncestor(site, commit, local);
  const isKnown = await isAncestor(site, commit, trackingRef(remote, site.rules.base));
  return isKnown || isAncestor(site, commit, await fetchTip(site, remote));
}

export const unpushedHold = (base: string, remote: string): Hold => ({
  cause: "unpushed",
  text: `${base} has unpushed commits, which ${remote}/${base} lacks. Push them, or move them to a branch and reset ${base}.`,
});
