import { covers } from "../../machines/claims/resource.ts";
import { folderOf } from "../../machines/hosts/workspace.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { runChart } from "../../machines/tower/run-chart.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Registry } from "../runtime/registry.ts";

/** Its workspace does not tell: one in Herdr also holds the agents of whichever other projects are open in it. */
export function worksIn(actors: Registry, session: string, folder: string): boolean {
  const project = actors.of(sessionChart, session)?.context.project;
  return project !== undefined && covers(folder, project);
}

/** Its workspace is inside the folder, and so is the project of the session that it is, or works for. */
export function belongsTo(actors: Registry, actor: Actor, folder: string): boolean {
  for (let one: Actor | undefined = actor; one; one = actors.get(one.about.parent ?? ""))
    if (one.chart === sessionChart && !worksIn(actors, one.id, folder)) return false;
  const { workspace } = actor.about;
  return workspace !== null && covers(folder, folderOf(workspace));
}

/** Whether a caller may learn of a session. An ally run sees only those of its team's project. */
export function maySee(actors: Registry, caller: string | undefined, session: string): boolean {
  const run = actors.of(runChart, caller)?.context;
  return run?.kind !== "ally" || (run.cwd !== undefined && worksIn(actors, session, run.cwd));
}
