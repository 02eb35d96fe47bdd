import { execFile } from "node:child_process";
import * as z from "zod";
import type { HostComment, Site } from "../../actors/train/ports.ts";
import type { HostedCheck } from "../../machines/train/hosted-verdict.ts";
import { networkMs } from "./upstream.ts";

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
  isCrossRepository: z.boolean().nullish(),
  updatedAt: text,
  mergeCommit: z.object({ oid: z.string() }).nullish(),
  mergeStateStatus: text,
  reviewDecision: text,
  statusCheckRollup: listOf(hostedCheck),
  reviews: remarks,
  comments: remarks,
});
export type PullRequest = z.output<typeof pullRequest>;

const lineComments = z.array(
  z.object({ id: z.number(), user: person, path: text, line: z.number().nullish(), body: text }),
);
const checkRuns = z.object({ check_runs: listOf(hostedCheck) });
const commitStatuses = z.object({ statuses: listOf(hostedCheck) });

export function gh({ repository, env }: Site, ...args: string[]): Promise<string> {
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

/** Unlike `gh pr`, `gh api` takes no host from the repository, and would ask github.com about an enterprise's. */
const apiOf = ({ url }: PullRequest, path: string): string[] => [
  "api",
  `repos/{owner}/{repo}/${path}?per_page=100`,
  `--hostname=${new URL(url).hostname}`,
];

/** `--head` also finds a stranger's pull request, from a fork's branch of the same name. */
export async function pullRequestsFrom(site: Site, branch: string): Promise<PullRequest[]> {
  const wanted = ["--head", branch, "--state", "all", "--json", Object.keys(pullRequest.shape).join(",")];
  const found = await ghJson(site, z.array(pullRequest), "pr", "list", ...wanted);
  return found.filter(({ isCrossRepository }) => !isCrossRepository);
}

export async function commentsOn(site: Site, proposal: PullRequest): Promise<HostComment[]> {
  const { number, reviews, comments } = proposal;
  const onLines =
    reviews.length > 0 ? await ghJson(site, lineComments, ...apiOf(proposal, `pulls/${number}/comments`)) : [];
  return [
    ...[...reviews, ...comments].map(({ id, author, body }) => ({ id, author: author?.login ?? "", text: body })),
    ...onLines.map(({ id, user, path, line, body }) => ({
      id: String(id),
      author: user?.login ?? "",
      text: `${path}${line ? `:${line}` : ""}: ${body}`,
    })),
  ].filter((comment) => comment.text);
}

export async function checksOn(site: Site, proposal: PullRequest, commit: string): Promise<HostedCheck[]> {
  const { check_runs: runs } = await ghJson(site, checkRuns, ...apiOf(proposal, `commits/${commit}/check-runs`));
  const { statuses } = await ghJson(site, commitStatuses, ...apiOf(proposal, `commits/${commit}/status`));
  return [...runs, ...statuses];
}
