import type { Policy, Rights } from "../../machines/box/policy.ts";
import type { Order } from "../../machines/box/views.ts";
import type { Refusal } from "../../machines/refusal.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import type { Address } from "../link/ports.ts";
import type { Actor } from "../runtime/actor.ts";

/** One reading of the policy, for one device. Use it for one request or one listing, and do not keep it. */
export interface Grant extends Rights {
  isAdmin: boolean;
  /** Its name and states. A tower is seen by every operator, since their units hang from it. */
  sees(actor: Actor): boolean;
  /** Why it may not read this actor's text or steer it; null if it may. */
  refusalToOperate(actor: Actor): Refusal | null;
}

/** The policy and the rosters, as they are at the moment of each call. */
export interface Rules {
  readonly isBox: boolean;
  policy(): Policy | Refusal;
  /** Resolves once the policy can be read. */
  usablePolicy(): Promise<Policy>;
  grantOf(who: Address): Grant | Refusal;
  isAdmin(who: Address): boolean;
  /** Told outside any transaction, when the policy or a roster has changed. */
  onChange(listener: () => void): void;
}

/** A unit's worktree on its box. Only git's own answers come back from here. */
export interface Checkouts {
  /** Touches nothing. */
  plan(project: string, order: Order): Worktree;
  /** The folder that the policy is asked about. */
  placeOf(worktree: Worktree, folder: string): string;
  /** Throws unless the commit is on the remote, and the folder is reached without a link. */
  prepare(worktree: Worktree, folder: string): Promise<void>;
  startFolder(worktree: Worktree, folder: string): string;
  /** A line for each change or branch that the unit's branch lacks. */
  leftovers(worktree: Worktree, others: readonly Worktree[]): Promise<string[]>;
  /** The commit at which the remote has the branch afterwards. Null if it has no commit to push. */
  push(worktree: Worktree): Promise<string | null>;
  /** Keeps it if anything in it would be lost, and says what. */
  remove(worktree: Worktree): Promise<string[]>;
  exists(worktree: Worktree): boolean;
}

/** Makes a local branch of one that the remote has at this commit, or throws. */
export type FetchBranch = (repository: string, branch: string, head: string) => Promise<void>;
