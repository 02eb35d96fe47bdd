import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { CheckView } from "../../../machines/train/views.ts";
import { useQuery } from "../../net/commands.ts";
import { inWords } from "../../net/status.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Problem } from "../../ui/layout.tsx";
import { StatusLabel } from "../../ui/status.tsx";
import { checkTones } from "./looks.ts";

const tailEveryMs = 1500;

const outcomeOf = ({ outcome }: CheckView): JSX.Element => (
  <StatusLabel tone={checkTones[outcome]} word={inWords(outcome)} />
);
const contentOf = ({ branches }: CheckView): string => branches.join(", ") || "the base alone";

function CheckLog({ check, onClose }: { check: CheckView; onClose(): void }): JSX.Element {
  const { data, error, reload } = useQuery("train.output", { check: check.id }, check.outcome);
  // A log grows without any step of a chart.
  useEffect(() => {
    const timer = check.outcome === "running" ? setInterval(reload, tailEveryMs) : undefined;
    return () => clearInterval(timer);
  }, [check.outcome]);
  return (
    <Dialog label="Log of a check" onClose={onClose}>
      <div class="dialog-body words">
        <div class="inline">
          <h2>Round {check.round}</h2>
          {outcomeOf(check)}
          <span class="grow muted">{check.detail}</span>
          <Button quiet icon="close" label="Close" onClick={onClose} />
        </div>
        <p class="muted">{contentOf(check)}</p>
        <Problem>{error}</Problem>
        {data && <pre class="quoted">{data.tail || "It has printed nothing."}</pre>}
        <p class="muted mono">{check.log}</p>
      </div>
    </Dialog>
  );
}

/** The search for a culprit: a row for each check, with a block under each car that it held. */
export function Rounds({ cars, checks }: { cars: readonly string[]; checks: readonly CheckView[] }): JSX.Element {
  const [openId, setOpenId] = useState<string>();
  const open = checks.find(({ id }) => id === openId);
  const share = 100 / cars.length;
  const rowOf = (check: CheckView, index: number): JSX.Element => {
    const { id, round, outcome, branches, startedAt, endedAt } = check;
    const held = new Set(branches);
    const block = (branch: string, at: number): JSX.Element | false =>
      held.has(branch) && (
        <rect key={branch} x={`${(at + 0.04) * share}%`} width={`${0.92 * share}%`} height="100%" rx="2" />
      );
    return (
      <button key={id} type="button" class="round" title={contentOf(check)} onClick={() => setOpenId(id)}>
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
      {open && <CheckLog check={open} onClose={() => setOpenId(undefined)} />}
    </div>
  );
}
