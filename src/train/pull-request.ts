import type { LandingOrder, Site } from "../../actors/train/ports.ts";
import { oneLine } from "../../machines/one-line.ts";
import { reasonOf } from "../../machines/refusal.ts";
import { hasFailed, objectionTo, pending } from "../../machines/train/hosted-verdict.ts";
import type { LandingResult } from "../../machines/train/types.ts";
import { listed } from "../../machines/words.ts";
import { git, tryGit } from "../git/git.ts";
import { checksOn, commentsOn, gh, type PullRequest, pullRequestsFrom } from "./github.ts";
import { followRemote, hookTime } from "./land.ts";
import { fetchTip, findBase } from "./upstream.ts";

const branchOf = (train: string): string => `sb-train/${train}`;

async function propose(site: Site, remote: string, order: LandingOrder, open: PullRequest | undefined): Promise<void> {
  const { repository, env, rules } = site;
  const branch = branchOf(order.train);
  // Forced, since the branch is this train's alone.
  const push = ["push", "--quiet", "--no-follow-tags", remote, `+${order.commit}:refs/heads/${branch}`];
  await git(repository, push, { env, signal: hookTime(site) });
  const body = `These branches passed the train's check together:\n\n${order.branches.map((name) => `- \`${name}\``).join("\n")}`;
  const words = ["--title", oneLine(`Merge ${listed(order.branches)}`, 200), "--body", body];
  if (open) return void (await gh(site, "pr", "edit", open.url, ...words).catch(() => {}));
  const url = await gh(site, "pr", "create", "--base", rules.base, "--head", branch, ...words).catch(
    async (error: unknown) => {
      // Left to itself, gh prefers a remote named upstream, which lacks the branch.
      if (!(await git(repository, ["remote"], { env })).includes("\n")) throw error;
      throw new Error(
        `${reasonOf(error)}\nThe branch is on ${remote}. If gh took another remote, run: gh repo set-default`,
      );
    },
  );
  order.onPullRequest(url, []);
}

/** One step towards a merged pull request. It looks at the host first, so it can be repeated at any point. */
export async function landByPullRequest(site: Site, remote: string, order: LandingOrder): Promise<LandingResult> {
  const { from, commit, train } = order;
  let { inDoubt } = order;
  const find = async (): Promise<PullRequest | undefined> =>
    (await pullRequestsFrom(site, branchOf(train))).find(
      ({ state, headRefOid }) => state === "OPEN" || headRefOid === commit,
    );
  const arrive = async ({ mergeCommit }: PullRequest): Promise<LandingResult> => {
    inDoubt = true;
    const tip = await fetchTip(site, remote);
    return followRemote(site, mergeCommit?.oid ?? tip);
  };
  try {
    const proposal = await find();
    if (proposal) order.onPullRequest(proposal.url, await commentsOn(site, proposal));
    if (proposal?.state === "MERGED") return await arrive(proposal);
    inDoubt = false;
    if (proposal?.state === "CLOSED") {
      return {
        type: "hostRefused",
        drop: { cause: "returned", reason: `${proposal.url} was closed without a merge.` },
      };
    }
    if ((await fetchTip(site, remote)) !== from) return { type: "baseMoved" };
    if (proposal?.headRefOid !== commit) {
      await propose(site, remote, order, proposal);
      return pending;
    }
    const objection = objectionTo(proposal, {
      base: site.rules.base,
      onBase: proposal.statusCheckRollup.some(hasFailed) ? await checksOn(site, proposal, from) : [],
      quietMs: Date.now() - Date.parse(proposal.updatedAt),
      timeoutMs: site.rules.timeoutMinutes * 60_000,
    });
    if (objection) return objection;
    inDoubt = true;
    // The cars are squashed already, and a rebase keeps them apart, each with its author.
    const merge = [
      "pr",
      "merge",
      proposal.url,
      site.rules.squash ? "--rebase" : "--merge",
      "--match-head-commit",
      commit,
    ];
    const refusal = await gh(site, ...merge).then(() => null, reasonOf);
    const after = await find();
    if (after?.state === "MERGED") return await arrive(after);
    return refusal ? { type: "obstructed", reason: refusal, inDoubt: false } : { type: "hostPending", inDoubt };
  } catch (error) {
    return { type: "obstructed", reason: reasonOf(error), inDoubt };
  }
}

export async function closePullRequest(site: Site, train: string): Promise<void> {
  for (const { state, url } of await pullRequestsFrom(site, branchOf(train)))
    if (state === "OPEN") await gh(site, "pr", "close", url);
  // The local base may be gone by now, and with it the name of its upstream.
  const remote = (await findBase(site).catch(() => site.rules)).remote || "origin";
  // The host may have deleted it with the merge.
  await tryGit(site.repository, ["push", "--quiet", remote, `:refs/heads/${branchOf(train)}`], {
    env: site.env,
    signal: hookTime(site),
  });
}
