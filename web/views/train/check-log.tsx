import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { CheckView, TrainView } from "../../../machines/train/views.ts";
import { useQuery } from "../../net/commands.ts";
import { inWords } from "../../net/status.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Problem, Scroll } from "../../ui/layout.tsx";
import { StatusLabel } from "../../ui/status.tsx";
import { checkTones } from "./looks.ts";

const tailEveryMs = 1500;

export const outcomeOf = ({ outcome }: CheckView): JSX.Element => (
  <StatusLabel tone={checkTones[outcome]} word={inWords(outcome)} />
);
export const contentOf = ({ branches }: CheckView): string => branches.join(", ") || "the base alone";

function CheckLog({ check, onClose }: { check: CheckView; onClose(): void }): JSX.Element {
  const { data, error, reload } = useQuery("train.output", { check: check.id }, check.outcome);
  // A log grows without any step of a chart.
  useEffect(() => {
    const timer = check.outcome === "running" ? setInterval(reload, tailEveryMs) : undefined;
    return () => clearInterval(timer);
  }, [check.outcome]);
  return (
    <Dialog label="Log of a check" onClose={onClose}>
      <div class="dialog-body words check-log">
        <div class="inline">
          <h2>Round {check.round}</h2>
          {outcomeOf(check)}
          <span class="grow muted">{check.detail}</span>
          <Button quiet icon="close" label="Close" onClick={onClose} />
        </div>
        <p class="muted">{contentOf(check)}</p>
        <Problem>{error}</Problem>
        {data && (
          <Scroll label="Output">
            <pre class="quoted">{data.tail || "It has printed nothing."}</pre>
          </Scroll>
        )}
        <p class="muted mono">{check.log}</p>
      </div>
    </Dialog>
  );
}

/** The dialog for a check's log. It belongs above the trains' cards, since a card moves when its train ends. */
export function useCheckLog(trains: readonly TrainView[]): [JSX.Element | undefined, (check: CheckView) => void] {
  const [opened, open] = useState<CheckView>();
  const check = opened && (trains.flatMap(({ checks }) => checks).find(({ id }) => id === opened.id) ?? opened);
  return [check && <CheckLog check={check} onClose={() => open(undefined)} />, open];
}
