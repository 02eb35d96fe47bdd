import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Step } from "../../machines/actor-view.ts";
import { timeOfDay } from "../../machines/words.ts";
import { changesOf, movementOf, subjectOf } from "../net/step-words.ts";
import { Button } from "../ui/button.tsx";
import { Scroll } from "../ui/layout.tsx";
import { memo } from "../ui/memo.ts";
import type { Journal } from "./use-journal.ts";

const rowsAtOnce = 50;

interface RowProps {
  step: Step;
  isShown: boolean;
  onPick(seq: number): void;
}

const JournalRow = memo(({ step, isShown, onPick }: RowProps) => {
  const row = useRef<HTMLButtonElement>(null);
  const movement = movementOf(step);
  const outcome = step.refusal ? `refused: ${step.refusal.code}` : movement || changesOf(step);
  useEffect(() => {
    if (isShown && row.current?.closest("[data-live=false]")) row.current.scrollIntoView({ block: "nearest" });
  }, [isShown]);
  return (
    <li>
      <button
        ref={row}
        type="button"
        class="step"
        data-kind={step.refusal ? "refused" : movement ? "moved" : "stayed"}
        aria-current={isShown}
        onClick={() => onPick(step.seq)}
      >
        <span class="clip">
          <strong>{step.event}</strong> <span class="muted">{subjectOf(step)}</span>
        </span>
        <time class="age">{timeOfDay(step.at)}</time>
        {outcome && <small>{outcome}</small>}
      </button>
    </li>
  );
});

interface ListProps extends Pick<RowProps, "onPick"> {
  journal: Journal;
  /** The index of the step that the chart shows. */
  shown: number;
}

/** Newest first. Only the rows around the shown one are rendered. */
export function JournalList({ journal: { steps, loadOlder }, shown, onPick }: ListProps): JSX.Element {
  const [more, setMore] = useState(0);
  const end = Math.min(steps.length, (Math.floor(shown / rowsAtOnce) + 2) * rowsAtOnce);
  const start = Math.max(0, Math.min(shown - 5, end - rowsAtOnce - more));
  const showOlder = async (): Promise<void> => {
    if (start === 0) await loadOlder?.();
    setMore(end - start);
  };
  return (
    <Scroll label="Journal">
      <ol class="steps">
        {steps
          .slice(start, end)
          .map((step, index) => (
            <JournalRow key={step.seq} step={step} isShown={start + index === shown} onPick={onPick} />
          ))
          .reverse()}
      </ol>
      {(start > 0 || loadOlder) && (
        <Button quiet onClick={showOlder}>
          Show older
        </Button>
      )}
    </Scroll>
  );
}
