import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../actors/presence/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import { type Project, projectFileName, type Rules } from "../../machines/train/project.ts";
import { commitOf, tryGit } from "../git/git.ts";
import { parseProject, readProjectFile } from "../project/project-file.ts";

async function targetOf(repository: string, ref: string): Promise<string> {
  return (await tryGit(repository, ["symbolic-ref", "--quiet", ref])).stdout.trim();
}

const branchOf = (ref: string): string => ref.replace("refs/heads/", "");
const currentBranch = async (repository: string): Promise<string> => branchOf(await targetOf(repository, "HEAD"));

/** The usual yes is read from git's file, which spares a start of git. */
async function isOn(repository: string, branch: string): Promise<boolean> {
  const head = await readFile(join(repository, ".git", "HEAD"), "utf8").catch(() => "");
  return head === `ref: refs/heads/${branch}\n` || (await currentBranch(repository)) === branch;
}

/** The remote's default branch, else main or master, else the branch that is checked out. */
export async function guessBase(repository: string): Promise<string> {
  const usual = (await targetOf(repository, "refs/remotes/origin/HEAD")).replace("refs/remotes/origin/", "");
  for (const name of [usual, "main", "master"]) {
    const ref = `refs/heads/${name}`;
    if (name && (await commitOf(repository, ref))) return branchOf(await targetOf(repository, ref)) || name;
  }
  return (await currentBranch(repository)) || "main";
}

const noRules = (repository: string): Refusal =>
  new Refusal("no-rules", `${repository} has no train check yet. The boss can run: sb train init --check <command>`);

export function rulesOf(project: Project, base: string): Rules | null {
  return project.check ? { ...project, check: project.check, base: project.base ?? base } : null;
}

export async function fileOnBase(repository: string, base: string, env: Environment): Promise<Buffer | null> {
  const { code, stdout } = await tryGit(repository, ["cat-file", "blob", `refs/heads/${base}:${projectFileName}`], {
    env,
  });
  return code === 0 ? Buffer.from(stdout) : null;
}

/**
 * The rules in force, which never come from a car. The main checkout's file counts while that is on the base,
 * or if no commit there has it. Otherwise the base's own counts, and failing that the last rules read.
 */
export async function readRules(repository: string, last: Rules | undefined, env: Environment): Promise<Rules> {
  const base = last?.base ?? (await guessBase(repository));
  // On a branch without commits, the file may be any other branch's.
  const isUncommitted = async (): Promise<boolean> => {
    const { code, stdout } = await tryGit(repository, ["ls-tree", "HEAD", "--", projectFileName], { env });
    return code === 0 && stdout === "";
  };
  const file = await readProjectFile(repository);
  let project: Project | undefined;
  if (file && ((await isOn(repository, base)) || (await isUncommitted()))) {
    project = parseProject(file, join(repository, projectFileName));
  } else {
    const committed = await fileOnBase(repository, base, env);
    if (committed) project = parseProject(committed, `${projectFileName} on ${base}`);
  }
  const rules = project ? rulesOf(project, base) : last;
  if (!rules) throw noRules(repository);
  return rules;
}
