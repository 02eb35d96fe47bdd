import type { JSX } from "preact";
import type { Placed } from "../net/positions.ts";
import { memo } from "../ui/memo.ts";
import { StatusLabel, type Tone } from "../ui/status.tsx";
import { useCalm } from "../ui/use-calm.ts";

/** Counts that changed with every turn of every agent could not be read, and each change would cost a layout. */
const pauseMs = 1000;
const order: Tone[] = ["attention", "bad", "paused", "busy", "leading", "rest", "good", "ended"];

const Counts = memo(({ actors }: { actors: Placed[] }) => {
  const groups = [...Map.groupBy(actors, ({ word }) => word)].map(([word, alike]) => ({
    word,
    tone: alike[0]?.tone ?? "rest",
    count: alike.length,
  }));
  groups.sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone) || (a.word < b.word ? -1 : 1));
  return (
    <span class="tally">
      {groups.map(({ word, tone, count }) => (
        <StatusLabel
          key={word}
          tone={tone}
          word={`${count} ${count > 1 ? word.replace(/^(need|wait)s /, "$1 ") : word}`}
        />
      ))}
    </span>
  );
});

const CalmCounts = ({ actors }: { actors: Placed[] }): JSX.Element => <Counts actors={useCalm(actors, pauseMs)} />;

/** What a fold hides, counted by state, trouble first. A change of their number, as by a filter, shows at once. */
export function Tally({ actors }: { actors: Placed[] }): JSX.Element {
  return <CalmCounts key={actors.length} actors={actors} />;
}
