import { hash } from "node:crypto";
import type { Site } from "../../actors/train/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Rules } from "../../machines/train/project.ts";
import type { Hold } from "../../machines/train/types.ts";
import { commitOf, git, tryGit } from "../git/git.ts";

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

export async function localTip({ repository, rules: { base } }: Site): Promise<string> {
  const tip = await commitOf(repository, `refs/heads/${base}`);
  if (tip) return tip;
  if ((await git(repository, ["rev-list", "-n1", "--all"])) === "")
    throw new Refusal("no-base", `${repository} has no commit yet. Make a first one.`);
  throw new Refusal("no-base", `${repository} has no branch ${base}. Name another with sb train init --base.`);
}

/** The one in the rules, else the one that the base tracks, else origin if that has the base. */
export async function remoteOf({ repository, rules: { remote, base }, env }: Site): Promise<string | null> {
  if (remote !== undefined) return remote || null;
  const [own, atOrigin] = [`refs/heads/${base}`, trackingRef("origin", base)];
  const refs = await git(repository, ["for-each-ref", "--format=%(refname) %(upstream:remotename)", own, atOrigin], {
    env,
  });
  const remotes = new Map(refs.split("\n").map((line) => line.split(" ") as [string, string]));
  const tracked = remotes.get(own);
  if (tracked && tracked !== ".") return tracked;
  return remotes.has(atOrigin) ? "origin" : null;
}

export async function fetchTip({ repository, rules: { base }, env }: Site, remote: string): Promise<string> {
  const ref = trackingRef(remote, base);
  const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
  const signal = AbortSignal.timeout(networkMs);
  await git(repository, ["fetch", ...quietly, remote, `+refs/heads/${base}:${ref}`], { env, signal });
  return git(repository, ["rev-parse", "--verify", ref], { env });
}

export const unpushedHold = (base: string, remote: string): Hold => ({
  cause: "unpushed",
  text: `${base} has unpushed commits, which ${remote}/${base} lacks. Push them, or move them to a branch.`,
});
