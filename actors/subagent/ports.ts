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

export interface Standing {
  /** The folder in the worktree in which its agent starts. */
  cwd?: string;
  /** Where its branch was last seen. */
  head?: string | undefined;
}

export interface Worktrees {
  /** Makes the worktree and its branch, or whichever of them is missing. */
  ensure(worktree: Worktree, environment: Environment, standing?: Standing): Promise<void>;
  inspect(worktree: Worktree): Promise<WorkState>;
}
