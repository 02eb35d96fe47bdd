import type { WorkState, Worktree } from "../../machines/subagent/types.ts";
import type { Environment } from "../presence/ports.ts";

export interface Role {
  name: string;
  description: string;
  prompt: string;
  model: string | null;
  thinking: string | null;
  /** Null for pi's usual tools. */
  tools: string[] | null;
}

export interface Worktrees {
  /** Makes the worktree and its branch, or whichever of them is missing. */
  ensure(worktree: Worktree, environment: Environment): Promise<void>;
  inspect(worktree: Worktree): Promise<WorkState>;
}
