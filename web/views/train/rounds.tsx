import type { JSX } from "preact";
import type { CheckView } from "../../../machines/train/views.ts";
import { contentOf, outcomeOf } from "./check-log.tsx";
import { checkTones } from "./looks.ts";

interface RoundsProps {
  cars: readonly string[];
  checks: readonly CheckView[];
  onLog(check: CheckView): void;
}

/** The search for a culprit: a row for each check, with a block under each car that it held. */
export function Rounds({ cars, checks, onLog }: RoundsProps): JSX.Element {
  const share = 100 / cars.length;
  const rowOf = (check: CheckView, index: number): JSX.Element => {
    const { id, round, outcome, branches, startedAt, endedAt } = check;
    const held = new Set(branches);
    const block = (branch: string, at: number): JSX.Element | false =>
      held.has(branch) && (
        <rect key={branch} x={`${(at + 0.04) * share}%`} width={`${0.92 * share}%`} height="100%" rx="2" />
      );
    return (
      <button key={id} type="button" class="round" title={contentOf(check)} onClick={() => onLog(check)}>
        <span class="muted">{round !== checks[index - 1]?.round && round}</span>
        {branches.length > 0 ? (
          <svg data-tone={checkTones[outcome]} aria-hidden="true">
            {cars.map(block)}
          </svg>
        ) : (
          <span class="muted small">the base alone</span>
        )}
        <span class="unseen">Log of the check of {contentOf(check)}:</span>
        {outcomeOf(check)}
        <span class="age">{endedAt !== null && `${Math.round((endedAt - startedAt) / 1000)}s`}</span>
      </button>
    );
  };
  const labelEvery = Math.ceil(cars.length / 10);
  return (
    <div class="rounds">
      <div class="round muted small" aria-hidden="true">
        <span>Round</span>
        <svg aria-hidden="true">
          {cars.map(
            (branch, at) =>
              at % labelEvery === 0 && (
                <text key={branch} x={`${(at + 0.5) * share}%`} y="10">
                  {at + 1}
                </text>
              ),
          )}
        </svg>
      </div>
      {checks.map(rowOf)}
    </div>
  );
}
