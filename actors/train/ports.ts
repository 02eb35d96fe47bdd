import type { Rules } from "../../machines/train/project.ts";
import type { Chain, CheckResult, DeployStep, Hold, Landing, LandingResult, Link } from "../../machines/train/types.ts";
import type { Environment } from "../presence/ports.ts";
import type { Role } from "../subagent/ports.ts";
import type { Subagents } from "../subagent/subagents.ts";

/** Where a train works, and by what rules. */
export interface Site {
  repository: string;
  workspace: string;
  rules: Rules;
  env: Environment;
}

export interface Cargo {
  id: string;
  branch: string;
  head: string;
  note: string | null;
  after: readonly string[];
  alone: boolean;
  /** Heads that count as merged, though the base has only their changes. */
  squashed: readonly string[];
  /** Commits that the base had, and that it builds on: where it forks, and where the cars that it needs landed. */
  restsOn: readonly string[];
}

export interface BuildOrder {
  cars: readonly Cargo[];
  /** The last chain. Its links are used again where they still fit, so that their verdicts hold. */
  last: { links: readonly Link[]; fingerprint: string };
  /** The branch that a commit of the base landed, if it was a car. */
  branchOf(commit: string): string | undefined;
}

type Built = { mark: string } & ({ hold: Hold } | { chain: Chain; rules: Rules; fingerprint: string });

export interface HostComment {
  id: string;
  author: string;
  text: string;
}

export interface LandingOrder extends Landing {
  train: string;
  branches: readonly string[];
  /** An earlier attempt may have reached the remote. */
  inDoubt: boolean;
  onPullRequest(url: string, comments: readonly HostComment[]): void;
}

/** A train's work on the world. `site.rules` are the last known; `build` and `mark` read them afresh. */
export interface Railway {
  build(site: Site, order: BuildOrder): Promise<Built>;
  /** Changes when the base's tips or the rules do, and when a disk fills or gets room. */
  mark(site: Site): Promise<string>;
  logPath(repository: string, name: string): string;
  /** `tail` is the end of the log. */
  check(
    site: Site,
    check: { slot: number; commit: string; log: string },
    signal: AbortSignal,
  ): Promise<CheckResult & { tail: string }>;
  land(site: Site, order: LandingOrder): Promise<LandingResult>;
  /** A clean checkout of the base, for reviewers to start in. */
  reviewFolder(site: Site): Promise<string>;
  /** By the rules now in force. Throws if the step's command did not run. */
  deploy(
    site: Site,
    order: { step: DeployStep; commit: string; previous: string; log: string },
  ): Promise<{ ok: boolean; detail: string }>;
  /** Unpins cars, closes the train's pull request if it is open, and removes old logs. */
  clear(site: Site, leftovers: { train: string; cars: readonly string[]; pullRequest: string | null }): Promise<void>;
}

export interface Towers {
  /** The id of the workspace's tower, if it has one. */
  find(workspace: string): string | null;
  note(workspace: string, line: string): void;
  wake(workspace: string, text: string): void;
}

export interface Reviewers {
  subagents: Subagents;
  /** The project's reviewer role, else the user's, else the bundled one. */
  role(repository: string): Promise<Role | null>;
}
