import type { Environment } from "../../actors/presence/ports.ts";
import { projectOf } from "../git/locate-repository.ts";

export interface Place {
  workspace: string;
  /** Null for a session that is alone in its tab. */
  tab: string | null;
}

export async function locate(cwd: string, env: Environment): Promise<Place> {
  const workspace = await projectOf(cwd);
  return { workspace, tab: env.STRAW_BOSS_TAB ? `${workspace}#${env.STRAW_BOSS_TAB}` : null };
}
