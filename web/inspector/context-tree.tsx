import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Step } from "../../machines/actor-view.ts";
import { undone } from "../../machines/context-change.ts";
import { timeOfDay } from "../../machines/words.ts";
import { Button } from "../ui/button.tsx";
import { Scroll } from "../ui/layout.tsx";
import { useContextAt } from "./use-context-at.ts";

const atOnce = 100;

interface Values {
  value: unknown;
  /** What it was before the step. What differs is marked. */
  before: unknown;
}

const entriesOf = (value: unknown): [string, unknown][] =>
  typeof value === "object" && value !== null ? Object.entries(value) : [];

function inBrief(value: unknown): string {
  const { length } = entriesOf(value);
  return length === 0 ? JSON.stringify(value) : Array.isArray(value) ? `[${length}]` : "{…}";
}

function Entry({ name, value, before }: Values & { name: string }): JSX.Element {
  const [chosen, choose] = useState<boolean>();
  const isChanged = value !== before;
  const isOpen = chosen ?? isChanged;
  const line = (
    <>
      <span class="muted">{name}</span>{" "}
      {before !== undefined && inBrief(before) !== inBrief(value) && <del>{inBrief(before)}</del>}{" "}
      {isChanged ? <ins>{inBrief(value)}</ins> : inBrief(value)}
    </>
  );
  if (entriesOf(value).length === 0) {
    return (
      <button
        type="button"
        class={chosen ? "" : "clip"}
        aria-expanded={chosen ?? false}
        onClick={() => choose(!chosen)}
      >
        {line}
      </button>
    );
  }
  return (
    <details open={isOpen} onToggle={({ currentTarget: { open } }) => open !== isOpen && choose(open)}>
      <summary>{line}</summary>
      {isOpen && <Tree value={value} before={before} />}
    </details>
  );
}

/** JSON data. What has changed comes first, and the rest is folded. */
function Tree({ value, before }: Values): JSX.Element {
  const [limit, setLimit] = useState(atOnce);
  const earlier = new Map(entriesOf(before));
  const kept = new Set<unknown>(Array.isArray(before) ? before : []);
  const entries = entriesOf(value).map(([name, it]) => ({
    name,
    value: it,
    before: kept.has(it) ? it : earlier.get(name),
  }));
  if (before && !Array.isArray(value)) entries.sort((a, b) => +(a.value === a.before) - +(b.value === b.before));
  return (
    <div class="context mono">
      {entries.slice(0, limit).map((entry) => (
        <Entry key={entry.name} {...entry} />
      ))}
      {entries.length > limit && (
        <Button quiet onClick={() => setLimit(limit + atOnce)}>
          Show more
        </Button>
      )}
    </div>
  );
}

/** The event of a step, and the context as that step left it. */
export function ContextRail({ who, steps, step }: { who: string; steps: Step[]; step: Step | undefined }): JSX.Element {
  const past = useContextAt(who, steps, step);
  return (
    <Scroll label="Context">
      {past && (
        <>
          {past.step.detail && <h2 class="rail-title">Event {past.step.event}</h2>}
          <Tree value={past.step.detail} before={past.step.detail} />
          <h2 class="rail-title">
            Context after {past.step.event}, {timeOfDay(past.step.at)}
          </h2>
          <Tree value={past.context} before={undone(past.context, past.step.was)} />
        </>
      )}
    </Scroll>
  );
}
