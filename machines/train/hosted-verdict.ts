import { listed } from "../words.ts";
import type { LandingResult } from "./types.ts";

export interface HostedCheck {
  name: string;
  result: string;
  url: string;
}

/** A pull request, in its host's words. */
interface Proposal {
  url: string;
  statusCheckRollup: HostedCheck[];
  reviewDecision: string;
  mergeStateStatus: string;
}

interface Surroundings {
  base: string;
  /** The base's own checks. They matter only where one of the pull request's has failed. */
  onBase: HostedCheck[];
  /** Since the pull request last changed. */
  quietMs: number;
  timeoutMs: number;
}

/** Hosted checks take a moment to appear, so none at all is believed only after this long. */
const checksAppearMs = 60_000;
const passing = ["SUCCESS", "NEUTRAL", "SKIPPED"];
const failing = ["FAILURE", "ERROR", "TIMED_OUT"];
const unfinished = ["", "PENDING", "EXPECTED"];

export const pending: LandingResult = { type: "hostPending", inDoubt: false };

export const hasFailed = ({ result }: HostedCheck): boolean => failing.includes(result);

/** Why a pull request cannot be merged now, or null. */
export function objectionTo(
  proposal: Proposal,
  { base, onBase, quietMs, timeoutMs }: Surroundings,
): LandingResult | null {
  const { url, statusCheckRollup: checks, reviewDecision, mergeStateStatus } = proposal;
  const waits = (reason: string): LandingResult => ({ type: "obstructed", reason: `${url} ${reason}`, inDoubt: false });
  const isOverdue = quietMs > timeoutMs;
  const failed = checks.filter(hasFailed);
  if (failed.length > 0) {
    // The base's own run may still be going, as it began when the train ahead landed.
    const doubts = onBase.filter(
      ({ name, result }) => failed.some((check) => check.name === name) && [...failing, ...unfinished].includes(result),
    );
    const names = listed(failed.map((check) => `${check.name}${check.url ? ` (${check.url})` : ""}`));
    if (failed.every(({ name }) => doubts.some((check) => check.name === name))) {
      if (doubts.some(({ result }) => unfinished.includes(result))) {
        return isOverdue ? waits(`fails ${names}, which has not finished on ${base}, so no car is blamed.`) : pending;
      }
      const remedy = `Repair ${base}, or return the cars so that a repair can ride.`;
      return waits(`fails ${names}, but so does ${base}, so no car is blamed. ${remedy}`);
    }
    return {
      type: "hostRefused",
      drop: { cause: "hosted-check", reason: `hosted checks failed on ${url}: ${names}.` },
    };
  }
  if (reviewDecision === "CHANGES_REQUESTED") {
    return { type: "hostRefused", drop: { cause: "review", reason: `a reviewer asked for changes on ${url}.` } };
  }
  const open = checks.filter(({ result }) => !passing.includes(result));
  const stopped = open.filter(({ result }) => !unfinished.includes(result));
  if (stopped.length > 0)
    return waits(`has checks without a verdict: ${listed(stopped.map(({ name }) => name))}. Run them again.`);
  if (open.length > 0 && isOverdue) {
    return waits(`still waits for ${listed(open.map(({ name }) => name))}.`);
  }
  if (open.length > 0 || (checks.length === 0 && quietMs < checksAppearMs)) return pending;
  if (reviewDecision === "REVIEW_REQUIRED") return waits("needs an approving review.");
  return mergeStateStatus === "UNKNOWN" ? pending : null;
}
