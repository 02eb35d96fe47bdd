import { listed } from "../words.ts";
import { ticketsOf, verdictAt, withoutVerdict } from "./evidence.ts";
import { projectFileName } from "./project.ts";
import type { Hold, TrainContext, Verdict } from "./types.ts";

export const short = (commit: string): string => commit.slice(0, 8);

function failure({ outcome, detail, setback }: Verdict): string {
  const words = {
    passed: "the check passed",
    failed: "the check failed",
    timedOut: "the check was stopped",
    setUpFailed: "the set-up failed",
    couldNotStart: "the check could not start",
    cutShort: setback ? "the check could not do its work" : "the check was cut short twice",
  };
  return `${words[outcome]} (${detail})`;
}

export function blameText({ policy, landed }: TrainContext, verdict: Verdict): string {
  const company =
    landed.length > 0
      ? ` If it passes alone, it fails together with ${listed(landed.toReversed())}, which landed just before it.`
      : "";
  const doubt =
    verdict.runs > 1
      ? `It failed in each of ${verdict.runs} runs.`
      : `A long train runs it only once. If it is flaky, queue the branch again unchanged, and set retries in ${projectFileName}.`;
  return `${failure(verdict)} once it was merged into ${policy.base}, which passes without it. ${doubt}${company}`;
}

export function redBaseHold(train: TrainContext): Hold {
  const verdict = verdictAt(train, 0) as Verdict;
  const { base } = train.policy;
  const cause = `the base ${base} is red at ${short(train.base)}: ${failure(verdict)} without any car, so none is blamed`;
  return { cause: "red-base", text: `${cause}. Repair ${base}, or queue a branch that does. Log: ${verdict.log}` };
}

export function noVerdictHold(train: TrainContext): Hold {
  const length = withoutVerdict(train);
  const verdict = verdictAt(train, length) as Verdict;
  const branches = ticketsOf(train, length).map(({ branch }) => branch);
  const cause = `${failure(verdict)} on ${train.policy.base}${length > 0 ? ` with ${listed(branches)}` : ""}`;
  const isUnstarted = verdict.outcome === "couldNotStart";
  const remedy = isUnstarted ? `Install what it needs, or correct ${projectFileName}` : "Remove the cause";
  return {
    cause: verdict.setback ?? (isUnstarted ? "no-start" : "no-verdict"),
    text: `${cause}, so no car is blamed. ${remedy}, then run sb train depart. Log: ${verdict.log}`,
  };
}
