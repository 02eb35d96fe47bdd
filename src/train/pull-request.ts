import { execFile } from "node:child_process";
import * as z from "zod";
import type { HostComment, LandingOrder, Site } from "../../actors/train/ports.ts";
import { oneLine } from "../../machines/one-line.ts";
import { reasonOf } from "../../machines/refusal.ts";
import type { LandingResult } from "../../machines/train/types.ts";
import { listed } from "../../machines/words.ts";
import { git, tryGit } from "../git/git.ts";
import { followRemote, hookTime } from "./land.ts";
import { fetchTip, networkMs } from "./upstream.ts";

/** Hosted checks take a moment to appear, so none at all is believed only after this long. */
const checksAppearMs = 60_000;
const passing = ["SUCCESS", "NEUTRAL", "SKIPPED"];
const failing = ["FAILURE", "ERROR", "TIMED_OUT"];
const unfinished = ["", "PENDING", "EXPECTED"];

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
const person = z.object({ login: text }).nullish();
const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const remarks = listOf(z.object({ id: text, author: person, body: text }));

/** A check run has a name and a conclusion; a commit status has a context and a state. */
const hostedCheck = z
  .object({ name: text, context: text, conclusion: text, state: text, detailsUrl: text, targetUrl: text })
  .transform((check) => ({
    name: check.name || check.context,
    result: (check.conclusion || check.state).toUpperCase(),
    url: check.detailsUrl || check.targetUrl,
  }));

const pullRequest = z.object({
  number: z.int(),
  url: z.string(),
  state: z.string(),
  headRefOid: z.string(),
  updatedAt: text,
  mergeCommit: z.object({ oid: z.string() }).nullish(),
  mergeStateStatus: text,
  reviewDecision: text,
  statusCheckRollup: listOf(hostedCheck),
  reviews: remarks,
  comments: remarks,
});
type HostedCheck = z.output<typeof hostedCheck>;
type PullRequest = z.output<typeof pullRequest>;

const lineComments = z.array(
  z.object({ id: z.number(), user: person, path: text, line: z.number().nullish(), body: text }),
);
const checkRuns = z.object({ check_runs: listOf(hostedCheck) });
const commitStatuses = z.object({ statuses: listOf(hostedCheck) });
const pending: LandingResult = { type: "hostPending", inDoubt: false };

const branchOf = (train: string): string => `sb-train/${train}`;

function gh({ repository, env }: Site, ...args: string[]): Promise<string> {
  const options = {
    cwd: repository,
    env: { ...env, GH_PROMPT_DISABLED: "1", NO_COLOR: "1", GH_FORCE_TTY: "", CLICOLOR_FORCE: "" },
    timeout: networkMs,
    maxBuffer: 2 ** 26,
    windowsHide: true,
  };
  return new Promise((resolve, reject) => {
    const child = execFile("gh", args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout.trim());
      const cause =
        error.code === "ENOENT" ? "the gh program is not on PATH" : stderr.trim().slice(-1500) || error.message;
      reject(new Error(`gh ${args.slice(0, 2).join(" ")} failed: ${cause}`));
    });
    child.stdin?.end();
  });
}

const ghJson = async <Value>(site: Site, schema: z.ZodType<Value>, ...args: string[]): Promise<Value> =>
  schema.parse(JSON.parse(await gh(site, ...args)));

function proposalsOf(site: Site, train: string): Promise<PullRequest[]> {
  const fields = Object.keys(pullRequest.shape).join(",");
  return ghJson(
    site,
    z.array(pullRequest),
    "pr",
    "list",
    "--head",
    branchOf(train),
    "--state",
    "all",
    "--json",
    fields,
  );
}

async function commentsOn(site: Site, { number, reviews, comments }: PullRequest): Promise<HostComment[]> {
  const path = `repos/{owner}/{repo}/pulls/${number}/comments?per_page=100`;
  const onLines = reviews.length > 0 ? await ghJson(site, lineComments, "api", path) : [];
  return [
    ...[...reviews, ...comments].map(({ id, author, body }) => ({ id, author: author?.login ?? "", text: body })),
    ...onLines.map(({ id, user, path, line, body }) => ({
      id: String(id),
      author: user?.login ?? "",
      text: `${path}${line ? `:${line}` : ""}: ${body}`,
    })),
  ].filter((comment) => comment.text);
}

async function checksOn(site: Site, commit: string): Promise<HostedCheck[]> {
  const path = `repos/{owner}/{repo}/commits/${commit}`;
  const { check_runs: runs } = await ghJson(site, checkRuns, "api", `${path}/check-runs?per_page=100`);
  const { statuses } = await ghJson(site, commitStatuses, "api", `${path}/status?per_page=100`);
  return [...runs, ...statuses];
}

async function propose(site: Site, remote: string, order: LandingOrder, open: PullRequest | undefined): Promise<void> {
  const { repository, env, rules } = site;
  const branch = branchOf(order.train);
  // Forced, since the branch is this train's alone.
  const push = ["push", "--quiet", "--no-follow-tags", remote, `+${order.commit}:refs/heads/${branch}`];
  await git(repository, push, { env, signal: hookTime(site) });
  const body = `These branches passed the train's check together:\n\n${order.branches.map((name) => `- \`${name}\``).join("\n")}`;
  const words = ["--title", oneLine(`Merge ${listed(order.branches)}`, 200), "--body", body];
  if (open) await gh(site, "pr", "edit", open.url, ...words).catch(() => {});
  else order.onPullRequest(await gh(site, "pr", "create", "--base", rules.base, "--head", branch, ...words), []);
}

/** Why a pull request cannot be merged now, or null. */
async function objectionTo(site: Site, proposal: PullRequest, from: string): Promise<LandingResult | null> {
  const { url, statusCheckRollup: checks, reviewDecision, mergeStateStatus } = proposal;
  const waits = (reason: string): LandingResult => ({ type: "obstructed", reason: `${url} ${reason}`, inDoubt: false });
  const quietMs = Date.now() - Date.parse(proposal.updatedAt);
  const isOverdue = quietMs > site.rules.timeoutMinutes * 60_000;
  const failed = checks.filter(({ result }) => failing.includes(result));
  if (failed.length > 0) {
    const { base } = site.rules;
    // The base's own run may still be going, as it began when the train ahead landed.
    const doubts = (await checksOn(site, from)).filter(
      ({ name, result }) => failed.some((check) => check.name === name) && [...failing, ...unfinished].includes(result),
    );
    const names = listed(failed.map((check) => `${check.name}${check.url ? ` (${check.url})` : ""}`));
    if (failed.every(({ name }) => doubts.some((check) => check.name === name))) {
      if (doubts.some(({ result }) => unfinished.includes(result))) {
        return isOverdue ? waits(`fails ${names}, which has not finished on ${base}, so no car is blamed.`) : pending;
      }
      const remedy = `Repair ${base}, or return the cars so that a repair can ride.`;
      return waits(`fails ${names}, but so does ${base}, so no car is blamed. ${remedy}`);
    }
    return {
      type: "hostRefused",
      drop: { cause: "hosted-check", reason: `hosted checks failed on ${url}: ${names}.` },
    };
  }
  if (reviewDecision === "CHANGES_REQUESTED") {
    return { type: "hostRefused", drop: { cause: "review", reason: `a reviewer asked for changes on ${url}.` } };
  }
  const open = checks.filter(({ result }) => !passing.includes(result));
  const stopped = open.filter(({ result }) => !unfinished.includes(result));
  if (stopped.length > 0)
    return waits(`has checks without a verdict: ${listed(stopped.map(({ name }) => name))}. Run them again.`);
  if (open.length > 0 && isOverdue) {
    return waits(`still waits for ${listed(open.map(({ name }) => name))}.`);
  }
  if (open.length > 0 || (checks.length === 0 && quietMs < checksAppearMs)) return pending;
  if (reviewDecision === "REVIEW_REQUIRED") return waits("needs an approving review.");
  return mergeStateStatus === "UNKNOWN" ? pending : null;
}

/** One step towards a merged pull request. It looks at the host first, so it can be repeated at any point. */
export async function landByPullRequest(site: Site, remote: string, order: LandingOrder): Promise<LandingResult> {
  const { from, commit, train } = order;
  let { inDoubt } = order;
  const find = async (): Promise<PullRequest | undefined> =>
    (await proposalsOf(site, train)).find(({ state, headRefOid }) => state === "OPEN" || headRefOid === commit);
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
    const objection = await objectionTo(site, proposal, from);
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

export async function closePullRequest(site: Site, remote: string, train: string): Promise<void> {
  for (const { state, url } of await proposalsOf(site, train)) if (state === "OPEN") await gh(site, "pr", "close", url);
  // The host may have deleted it with the merge.
  await tryGit(site.repository, ["push", "--quiet", remote, `:refs/heads/${branchOf(train)}`], {
    env: site.env,
    signal: hookTime(site),
  });
}
