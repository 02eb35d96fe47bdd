import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Turns } from "../../actors/fleet/turns.ts";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Standing, Worktrees } from "../../actors/subagent/ports.ts";
import { noEvidence, reasonsOfEvidence } from "../../machines/reaper/evidence.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import type { WorkState, Worktree } from "../../machines/subagent/types.ts";
import { commitOf, git, tryGit } from "../git/git.ts";
import type { Repository } from "../git/locate-repository.ts";
import { requireOwnFiles } from "../git/own-files.ts";
import { uncommittedIn } from "../git/uncommitted.ts";
import { processes } from "../procs/processes.ts";
import { readGitFolder } from "../reaper/git-folders.ts";

export interface WorktreeWish {
  id: string;
  name: string;
  branch?: string | undefined;
  base?: string | undefined;
  /** Branches that other children will make, and may not have made yet. */
  isPromised(branch: string): boolean;
}

const uncommittedShown = 40;
const inspectionMs = 60_000;

const slug = (name: string): string =>
  name
    .replaceAll(/[^\p{L}\p{N}_]+/gu, "-")
    .replaceAll(/^-|-$/g, "")
    .slice(0, 40) || "work";

/** The folder in which git believes a branch to be checked out, or nothing. */
async function checkoutOf(repository: string, branch: string): Promise<string> {
  return (
    (await git(repository, ["for-each-ref", "--format=%(worktreepath)", `refs/heads/${branch}`])).split("\n")[0] ?? ""
  );
}

/** Branches are files, so none can have a name that is a folder of another's, or lies in such a one. */
async function branchInTheWay(repository: string, branch: string): Promise<string | undefined> {
  const names = await git(repository, [
    "for-each-ref",
    "--format=%(refname:lstrip=2)",
    `refs/heads/${branch.split("/")[0]}`,
  ]);
  return names.split("\n").find((name) => name && (name.startsWith(`${branch}/`) || branch.startsWith(`${name}/`)));
}

/** A checkout is locked for this reason until git has made it, and no agent starts in it before. */
const beingMade = (path: string): string => `Straw Boss is making ${basename(path)}`;

/** Git writes the index once all files are there. */
async function isWhole(checkout: string): Promise<boolean> {
  if (!existsSync(join(checkout, ".git"))) return false;
  const { code, stdout } = await tryGit(checkout, ["rev-parse", "--path-format=absolute", "--git-path", "index"]);
  return code === 0 && existsSync(stdout.replace(/\n$/, ""));
}

/**
 * Ends a making that was cut short. A checkout that lacks files goes, since an agent would commit them as deleted. A
 * whole one stays, since somebody may have worked in it.
 */
async function settleMaking({ repository, path }: Worktree, patienceMs: number): Promise<void> {
  const records = (await git(repository, ["worktree", "list", "--porcelain", "-z"])).split("\0\0");
  const fields = records.map((record) => record.split("\0")).find((own) => own.includes(`locked ${beingMade(path)}`));
  const checkout = fields?.[0]?.slice("worktree ".length);
  if (!checkout) return;
  // The last server's git may still be at it.
  const makers = (await processes.list()).filter(({ command }) => command.includes(beingMade(path)));
  for (const deadline = Date.now() + patienceMs; makers.some(processes.isAlive); await pause(100)) {
    if (Date.now() > deadline) throw new Error(`an earlier git (process ${makers[0]?.pid}) is still making ${path}`);
  }
  if (await isWhole(checkout)) return void (await git(repository, ["worktree", "unlock", checkout]));
  await rm(checkout, { recursive: true, force: true });
  // A git that failed has forgotten it already.
  await tryGit(repository, ["worktree", "remove", "--force", "--force", checkout]);
}

/** Forgets one worktree whose folder is gone. `prune` would forget the user's too. */
async function forgetMissing(repository: string, checkout: string): Promise<void> {
  const common = await git(repository, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);
  const gitFolder = join(common, "worktrees", basename(checkout));
  const evidence = noEvidence();
  if (existsSync(gitFolder)) await readGitFolder(gitFolder, [], evidence);
  const reasons = reasonsOfEvidence({ ...evidence, operations: [], locks: [] });
  if (reasons.length > 0) {
    const cause = `its worktree's folder is gone, but git still has work for it in ${gitFolder} (${reasons.join("; ")})`;
    throw new Error(`${cause}. The boss can save that, and then run: git worktree remove ${checkout}`);
  }
  await tryGit(repository, ["worktree", "remove", checkout]);
}

/** Git's own words name only a path that is missing. A new clone in the same place does not know the worktree either. */
async function requireRepository({ repository, path }: Worktree): Promise<void> {
  if (!existsSync(join(path, ".git"))) {
    if (!existsSync(repository)) throw new Error(`its repository ${repository} was moved or deleted`);
    return;
  }
  const link = await readFile(join(path, ".git"), "utf8").catch(() => "");
  const gitFolder = /^gitdir: (.+)/.exec(link)?.[1];
  if (!gitFolder || existsSync(resolve(path, gitFolder))) return;
  const remedy = existsSync(repository)
    ? "The boss can copy what is wanted from there, and delete that folder"
    : "If it was moved, the boss can run in its new place: git worktree repair";
  throw new Error(
    `${repository} was moved, deleted or cloned anew, so git has lost the worktree. Its files are still in ${path}. ${remedy}`,
  );
}

export class GitWorktrees implements Worktrees {
  readonly folder: string;
  /** By repository, since two `worktree add` at once can read each other's half-written records; and by worktree. */
  readonly #turns = new Turns();
  /** Gets a worktree ready to work in. It calls `make`, which adds the checkout if that is missing. */
  furnish = (_worktree: Worktree, _env: Environment, make: () => Promise<void>): Promise<void> => make();

  /** A hook or a filter that hangs would hold up its subagent unseen, and each later worktree of its repository. */
  patienceMs = 20 * 60_000;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Chooses the branch, base and place, and changes nothing. What cannot work is refused here, at once. */
  async plan({ checkout, main }: Repository, wish: WorktreeWish): Promise<Worktree> {
    const usual = `sb/${slug(wish.name)}`;
    const [base, tip] = await Promise.all([
      commitOf(checkout, wish.base || "HEAD"),
      commitOf(checkout, `refs/heads/${wish.branch || usual}`),
    ]);
    if (!base) {
      const cause = wish.base ? `the base ${wish.base} is no commit in ${checkout}` : `${checkout} has no commit yet`;
      throw new Refusal("unknown-base", `${cause}. Name another worktree.base, or pass worktree: false.`);
    }
    const path = join(this.folder, slug(basename(main)), `${slug(wish.name)}-${wish.id}`);
    if (!wish.branch) {
      const inTheWay = await branchInTheWay(checkout, usual);
      const stem = inTheWay === "sb" ? usual.replace("/", "-") : usual;
      const branch = tip || inTheWay || wish.isPromised(usual) ? `${stem}-${wish.id.slice(-5)}` : usual;
      return { repository: main, path, branch, base };
    }
    await this.#refuseUnfitBranch(checkout, wish.branch, { exists: tip !== null, wish });
    return { repository: main, path, branch: wish.branch, base: tip ?? base };
  }

  ensure(worktree: Worktree, env: Environment, { cwd, head }: Standing = {}): Promise<void> {
    const { repository, path, branch, base } = worktree;
    const make = async (): Promise<void> => {
      const exists = await commitOf(repository, `refs/heads/${branch}`);
      // Git makes the branch first.
      if (exists) await settleMaking(worktree, this.patienceMs);
      await requireRepository(worktree);
      if (existsSync(join(path, ".git"))) return;
      // Its folder may have been deleted by hand, or have gone with a former state folder.
      for (const known of new Set([path, await checkoutOf(repository, branch)])) {
        if (basename(known) === basename(path) && !existsSync(known)) await forgetMissing(repository, known);
      }
      // A branch that was deleted comes back with the work that its agent remembers.
      const start = (!exists && head && (await commitOf(repository, head))) || base;
      const add = ["worktree", "add", "--quiet", "--lock", "--reason", beingMade(path)];
      try {
        await git(repository, [...add, ...(exists ? [path, branch] : ["-b", branch, path, start])], {
          env,
          signal: AbortSignal.timeout(this.patienceMs),
        });
      } catch (error) {
        await settleMaking(worktree, this.patienceMs).catch(() => {});
        throw error;
      }
      await git(repository, ["worktree", "unlock", path]);
    };
    return this.#turns.take(path, async () => {
      await this.furnish(worktree, env, () => this.#turns.take(repository, make).then(() => requireOwnFiles(path)));
      // pi resumes only in the folder where it began, which its agent may have renamed, or git left out as empty.
      if (cwd) await mkdir(cwd, { recursive: true });
    });
  }

  /**
   * All waiting comes before `work`, so that its evidence is fresh when it removes. A resume waits for it, and then
   * makes again what it has removed.
   */
  forRemoval<Result>({ repository, path }: Worktree, work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(path, () => this.#turns.take(repository, work));
  }

  /** Only within `forRemoval`. */
  async remove({ repository, path }: Worktree, { force }: { force: boolean }): Promise<void> {
    try {
      await git(repository, ["-c", "core.fsmonitor=false", "worktree", "remove", ...(force ? ["--force"] : []), path]);
    } catch (error) {
      if (!existsSync(path) || (await isWhole(path))) throw error;
      // Git stops at a file that it cannot delete, such as a container's, and forgets the worktree all the same.
      const remains = `${path}.remains-${Date.now()}`;
      await rename(path, remains);
      throw new Error(`${reasonOf(error)}. Delete what is left of it, in ${remains}`);
    }
  }

  async inspect({ path, branch, base }: Worktree): Promise<WorkState> {
    const ref = `refs/heads/${branch}`;
    const [head, commits, changes, checkedOut] = await Promise.all([
      git(path, ["rev-parse", "--verify", ref]),
      git(path, ["rev-list", "--count", `${base}..${ref}`]),
      uncommittedIn(path, { signal: AbortSignal.timeout(Math.min(this.patienceMs, inspectionMs)) }),
      git(path, ["branch", "--show-current"]),
    ]);
    const more = changes.splice(uncommittedShown).length;
    const work = { head, commits: Number(commits), uncommitted: more > 0 ? [...changes, `and ${more} more`] : changes };
    return checkedOut === branch
      ? work
      : { ...work, strayedTo: checkedOut || (await git(path, ["rev-parse", "HEAD"])) };
  }

  async #refuseUnfitBranch(
    checkout: string,
    branch: string,
    { exists, wish }: { exists: boolean; wish: WorktreeWish },
  ): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const refuse = (cause: string): Refusal => new Refusal("unfit-branch", `${cause}. Choose another worktree.branch.`);
    if (branch.startsWith("-") || branch === "HEAD" || (await tryGit(checkout, ["check-ref-format", ref])).code !== 0) {
      throw refuse(`${JSON.stringify(branch)} is no valid branch name`);
    }
    if (wish.isPromised(branch)) throw refuse(`another subagent works on ${branch}`);
    const inTheWay = await branchInTheWay(checkout, branch);
    if (inTheWay) throw refuse(`git cannot have ${branch} beside the branch ${inTheWay}`);
    if (!exists) return;
    if (wish.base) throw refuse(`${branch} exists, so it cannot start at ${wish.base}`);
    const checkedOutIn = await checkoutOf(checkout, branch);
    if (checkedOutIn) throw refuse(`${branch} is checked out in ${checkedOutIn}`);
  }
}
