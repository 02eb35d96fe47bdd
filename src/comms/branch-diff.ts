import { Refusal } from "../../machines/refusal.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import { commitOf, git, tryGit } from "../git/git.ts";
import { uncommittedIn } from "../git/uncommitted.ts";
import type { BranchDiff, ChangedFile } from "../protocol/commands/comms.ts";

const listed = 500;
const patchLength = 200_000;
/** The repository's own diff drivers are programs, and what they print is not what would land. */
const diff = ["--literal-pathspecs", "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames"];

const linesOf = (text: string): string[] => text.split("\n").filter(Boolean).slice(0, listed);
const countOf = (digits = "-"): number | null => (digits === "-" ? null : Number(digits));

/** `--numstat -z` gives a rename an empty path, and then both paths. */
function filesOf(numstat: string): ChangedFile[] {
  const records = numstat.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  return [...records].map(([, added, removed, from = null, path = ""]) => ({
    path,
    from,
    added: countOf(added),
    removed: countOf(removed),
  }));
}

/** A worker that rebased or merged has others' commits since its start, so the fork point counts if it is later. */
async function baseOf({ repository, base }: Worktree, head: string): Promise<{ base: string; merged: boolean }> {
  const fork = (await tryGit(repository, ["merge-base", "HEAD", head])).stdout.trim();
  if (fork === head) return { base, merged: head !== base };
  const isLater = (await tryGit(repository, ["merge-base", "--is-ancestor", base, fork])).code === 0;
  return { base: isLater ? fork : base, merged: false };
}

export async function branchDiff(worktree: Worktree): Promise<BranchDiff> {
  const { repository, branch, path } = worktree;
  const head = await commitOf(repository, `refs/heads/${branch}`);
  if (!head) throw new Refusal("no-branch", `there is no branch ${branch} in ${repository}.`);
  const { base, merged } = await baseOf(worktree, head);
  const [log, numstat, uncommitted] = await Promise.all([
    git(repository, ["log", "--no-show-signature", "--format=%h %s", `-${listed}`, `${base}..${head}`, "--"]),
    git(repository, [...diff, "--numstat", "-z", base, head, "--"]),
    // The worktree may have been reaped.
    uncommittedIn(path).catch(() => []),
  ]);
  const commits = linesOf(log).map((line) => {
    const [id = "", ...words] = line.slice(0, 300).split(" ");
    return { id, subject: words.join(" ") };
  });
  const files = filesOf(numstat);
  const changes = { commits, files: files.slice(0, listed), fileCount: files.length };
  return { repository, branch, base, head, merged, ...changes, uncommitted: uncommitted.slice(0, listed) };
}

/** Hunks only. A long patch is cut at the end of a line. */
export async function filePatch(
  repository: string,
  { base, head, paths }: { base: string; head: string; paths: string[] },
): Promise<{ patch: string; cut: boolean }> {
  const whole = await git(repository, [...diff, base, head, "--", ...paths]);
  const hunks = whole.slice(whole.indexOf("\n@@") + 1 || whole.length);
  const cut = hunks.length > patchLength;
  return { patch: cut ? hunks.slice(0, hunks.lastIndexOf("\n", patchLength)) : hunks, cut };
}
