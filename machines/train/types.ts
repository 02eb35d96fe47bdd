import type { JobFailed, RuntimeEffect } from "../chart.ts";

/** What a train knows of a car aboard. */
export interface Ticket {
  id: string;
  branch: string;
  after: readonly string[];
  alone: boolean;
  /** The boss lets it change the project's rules. */
  approved: boolean;
  needsReview: boolean;
  /** Alone in a pull request, it has failed the hosted checks once. */
  failedHosted: boolean;
  /** It failed in this round, after the base passed. It stands aside until a pass shows that the computer still works. */
  accusation?: { round: number; drop: Drop };
}

/** One car merged onto the commit before it. The links of a train form a chain from the base. */
export interface Link {
  car: string;
  parent: string;
  commit: string;
  changesRules: boolean;
}

export type CheckOutcome = "passed" | "failed" | "timedOut" | "setUpFailed" | "couldNotStart" | "cutShort";

/** What may pass by itself. A mishap is any other failure of git or the computer. */
export type Setback = "full-disk" | "mishap";

export interface CheckResult {
  outcome: CheckOutcome;
  /** Such as "exit 1". */
  detail: string;
  log: string;
  /** What cut it short. */
  setback?: Setback | undefined;
}

export interface Verdict extends CheckResult {
  round: number;
  /** How many times the check ran. All but the last have failed. */
  runs: number;
}

export interface RunningCheck {
  slot: number;
  commit: string;
  /** How many links it covers. None is the base alone. */
  length: number;
  cuts: number;
  failures: number;
}

export type DropCause = "check" | "conflict" | "dependency" | "review" | "hosted-check" | "returned";

export interface Drop {
  cause: DropCause;
  reason: string;
  log?: string;
  /** The boss did it, and need not be told. */
  byBoss?: boolean;
}

export interface Hold {
  cause:
    | Setback
    | "red-base"
    | "no-start"
    | "no-verdict"
    | "unpushed"
    | "rejected"
    | "protected"
    | "obstructed"
    | "deploy"
    | "error";
  text: string;
}

/** The part of the project's rules that guards read. */
export interface Policy {
  base: string;
  /** Changes with the rules. Verdicts reached under other rules are void. */
  fingerprint: string;
  slots: number;
  retries: number;
  failureRate: number;
  pullRequest: boolean;
  deploy: { approve: boolean; verify: boolean; rollback: boolean } | null;
}

/** What is being landed: `commit`, if the base is still at `from`. */
export interface Landing {
  from: string;
  commit: string;
  cars: readonly string[];
}

export type DeployStep = "run" | "verify" | "rollback";

export interface TrainInput {
  /** Its place among its repository's trains. Their times would not do: two can begin in one millisecond. */
  number: number;
  name: string;
  repository: string;
  workspace: string;
  parent: string | null;
}

export interface TrainContext extends TrainInput {
  /** While it boards. */
  waiting: number;
  trackFree: boolean;
  /** Counts its jobs, so that a late answer from an earlier one is ignored. */
  turn: number;
  cars: readonly Ticket[];
  policy: Policy;
  base: string;
  /** The base's tips, the rules and whether a disk is full, as last seen. A held train moves on when they change. */
  mark: string;
  links: readonly Link[];
  verdicts: Readonly<Record<string, Verdict>>;
  round: number;
  running: readonly RunningCheck[];
  /** On a red base: the car now tried without the others, and those that have been. */
  repair: string | null;
  noRepair: readonly string[];
  landing: Landing | null;
  /** A push may or may not have arrived. */
  inDoubt: boolean;
  pullRequest: string | null;
  hold: Hold | null;
  /** Fruitless looks in a row. The pause between them grows. */
  looks: number;
  /** For each setback, since it last landed or dropped a car. */
  pauses: Readonly<Record<Setback, number>>;
  landed: readonly string[];
  dropped: readonly string[];
  /** The base before its first landing, and after its last. */
  span: { from: string; to: string } | null;
}

export interface Chain {
  base: string;
  links: readonly Link[];
  conflicts: readonly { car: string; reason: string }[];
  /** Cars whose changes the base already has. */
  contained: readonly string[];
}

/** `hasWritten`: git failed among the checkout's files, and they were taken back. */
export type LandingResult =
  /** `obstacle`: it is on the remote, but the local base could not follow. */
  | { type: "landed"; tip: string; obstacle: string | null; hasWritten?: boolean }
  | { type: "baseMoved" }
  | { type: "obstructed"; reason: string; inDoubt: boolean; hasWritten?: boolean }
  | { type: "stuck"; hold: Hold; mark?: string }
  /** `inDoubt`: the host has taken the order to merge, as a merge queue does. */
  | { type: "hostPending"; inDoubt: boolean }
  | { type: "hostRefused"; drop: Drop };

/** What a job answers. */
type Answer =
  | LandingResult
  | { type: "built"; base: string; facts: Chain & { policy: Policy; mark: string } }
  | ({ type: "checked"; slot: number } & CheckResult)
  | { type: "looked"; mark: string }
  | { type: "stepEnded"; ok: boolean; detail: string }
  /** The step did not start, or nothing is known of its end. No rollback follows unasked. */
  | { type: "stepLost"; detail: string };

export type TrainEvent =
  | JobFailed
  | (Answer & { turn: number })
  | {
      type: "lineUp";
      waiting: number;
      facts: { full: boolean; trackFree: boolean; dueInMs: number; parent: string | null };
    }
  | { type: "coupled"; count: number; facts: { cars: readonly Ticket[] } }
  | { type: "uncouple" | "reviewed"; car: string }
  | { type: "proposed"; url: string }
  | { type: "waited" | "depart" | "look" | "retry" | "cancel" | "reviewTimedOut" }
  | { type: "deploy" | "skip" | "verify" | "rollBack" | "superseded" };

export type TrainEffect =
  | RuntimeEffect
  | { type: "line.call" }
  | { type: "cars.couple" }
  | { type: "cars.review"; turn: number }
  | { type: "reviews.end" }
  | { type: "chain.build"; turn: number }
  | { type: "check.run"; turn: number; check: RunningCheck }
  | { type: "check.flaked" }
  | { type: "base.land"; turn: number }
  | { type: "base.look"; turn: number }
  | { type: "deploy.step"; turn: number; step: DeployStep }
  | { type: "train.clear" }
  | { type: "car.land"; car: string; commit: string }
  | { type: "car.drop"; car: string; drop: Drop }
  | { type: "car.askBoss"; car: string }
  | { type: "car.alight"; car: string; company?: number; failedHosted?: boolean };
