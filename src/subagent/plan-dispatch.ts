import { realpath, stat } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import type * as z from "zod";
import { newId } from "../../actors/runtime/new-id.ts";
import type { Role } from "../../actors/subagent/ports.ts";
import type { Dispatch } from "../../actors/subagent/subagents.ts";
import { oneLine } from "../../machines/one-line.ts";
import { Refusal } from "../../machines/refusal.ts";
import { kindOfRole } from "../../machines/subagent/kind.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import { commitOf, tryGit } from "../git/git.ts";
import { locateRepository, projectOf } from "../git/locate-repository.ts";
import { checkFolder } from "../launch/check-folder.ts";
import type { subagentCommands } from "../protocol/commands/subagent.ts";
import { expandHome } from "../protocol/paths.ts";
import { chooseModel, thinkingSuffix } from "./choose-model.ts";
import { type RoleEntry, readRoles } from "./roles.ts";
import type { GitWorktrees } from "./worktrees.ts";

type StartInput = z.output<(typeof subagentCommands)["subagent.start"]["input"]>;

export interface DispatchSources {
  worktrees: GitWorktrees;
  roleFolders: readonly string[];
  isPromised(branch: string): boolean;
}

/** The project's roles go before the user's, and those before the bundled ones. */
export async function rolesAt(cwd: string, { roleFolders }: DispatchSources): Promise<Map<string, RoleEntry>> {
  const repository = await locateRepository(cwd);
  const projects = new Set([cwd, repository?.checkout ?? cwd, repository?.main ?? cwd]);
  return readRoles([...[...projects].map((folder) => join(folder, ".pi", "agents")), ...roleFolders]);
}

async function existingFolder(path: string): Promise<string> {
  if ((await stat(path).catch(() => null))?.isDirectory()) return realpath(path);
  throw new Refusal("no-folder", `${path} is no folder. Correct cwd, or leave it out.`);
}

/** A role's thinking level holds for whichever model runs, unless the call names its own. */
function modelOf({ model, launcher }: StartInput, role: Role | null): string | null {
  const wanted = model || role?.model;
  const chosen = wanted ? chooseModel(wanted, launcher.models) : launcher.model;
  if (!chosen || !role?.thinking || (wanted && thinkingSuffix.test(wanted))) return chosen;
  return `${chosen.replace(thinkingSuffix, "")}:${role.thinking}`;
}

/** The same folder in the worktree, or its top where git has no such folder at the base. */
async function folderIn({ path, base }: Worktree, checkout: string, folder: string): Promise<string> {
  const within = relative(checkout, folder);
  if (!within) return path;
  const { stdout } = await tryGit(checkout, ["cat-file", "-t", `${base}:${within.replaceAll(sep, "/")}`]);
  return stdout.trim() === "tree" ? join(path, within) : path;
}

/** Works out all that a `subagent` call leaves open, and refuses what cannot start. It changes nothing. */
export async function planDispatch(
  input: StartInput,
  launcherCwd: string,
  sources: DispatchSources,
): Promise<Dispatch> {
  const { name, task, agent, launcher, worktree: wish } = input;
  const id = newId("a");
  const folder = await existingFolder(resolve(launcherCwd, expandHome(input.cwd ?? "")));
  await checkFolder(folder);
  const role = (agent && (await rolesAt(launcherCwd, sources)).get(agent.toLowerCase())) || null;
  if (role && "problem" in role) throw new Refusal("bad-role", `${role.problem}. Correct it, or use another role.`);
  const kind = kindOfRole(agent || null);
  const model = modelOf(input, role);

  const repository = await locateRepository(folder);
  if (wish && !repository) throw new Refusal("no-repository", `${folder} is in no git repository. Leave worktree out.`);
  // A child without a known role can edit like a worker, so it is kept out of the launcher's checkout too.
  const byDefault =
    (kind === "worker" || (kind === "plain" && !role)) && repository && (await commitOf(folder, "HEAD"));
  const worktree =
    repository && (wish ?? byDefault)
      ? await sources.worktrees.plan(repository, {
          id,
          name,
          isPromised: sources.isPromised,
          ...(typeof wish === "object" && wish),
        })
      : null;
  const inWorktree = worktree && repository && (await folderIn(worktree, repository.checkout, folder));
  const isLaunchersProject = (await projectOf(folder)) === (await projectOf(launcherCwd));
  const trusted = isLaunchersProject ? launcher.trusted : null;
  return {
    id,
    name,
    kind,
    role,
    model,
    trusted,
    worktree,
    cwd: inWorktree ?? folder,
    task: oneLine(task),
    message: task,
  };
}
