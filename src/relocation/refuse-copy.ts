import type { Registry } from "../../actors/runtime/registry.ts";
import { Refusal } from "../../machines/refusal.ts";
import { processes } from "../procs/processes.ts";
import type { Paths } from "../protocol/paths.ts";
import { isServedElsewhere } from "../server/state-folder.ts";

const namesShown = 5;

/**
 * A copy of a state folder remembers the original's processes, panes, trains and teams as its own, and would
 * end, close and land them. So it serves only once the original is at rest.
 */
export function refuseCopyOfLivingNet(actors: Registry, original: string, paths: Paths): void {
  const agents = actors
    .all()
    .flatMap(({ about: { name, process } }) =>
      process && processes.isAlive(process) ? `${name} (process ${process.pid})` : [],
    );
  const living = [...(isServedElsewhere(original, paths) ? ["its server"] : []), ...agents.slice(0, namesShown)];
  if (living.length === 0) return;
  const cause = `this net was copied or moved from ${original}, where these still run: ${living.join(", ")}.`;
  const remedy = `Run sb stop for that folder and quit its agents; or, for a new net here, delete ${paths.database}*`;
  throw new Refusal("copied-folder", `${cause} ${remedy}`);
}
