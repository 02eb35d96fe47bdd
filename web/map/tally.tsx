import { useLayoutEffect, useState } from "preact/hooks";
import { onPlaced, type Placed, positions } from "../net/positions.ts";
import { memo } from "../ui/memo.ts";
import { StatusLabel, type Tone } from "../ui/status.tsx";

interface TallyProps {
  actors: Placed[];
}

/** Counts that changed with every turn of every agent could not be read, and each change would cost a layout. */
const pauseMs = 1000;
const order: Tone[] = ["attention", "bad", "paused", "busy", "leading", "rest", "good", "ended"];

/** These actors as they are now. A change draws the component again after a pause. */
function useLatest(seated: Placed[]): Placed[] {
  const [, redraw] = useState<object>();
  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const later = (): void => {
      timer ??= setTimeout(() => redraw({}), pauseMs);
    };
    const stops = seated.map(({ id }) => onPlaced(id, later));
    return () => {
      clearTimeout(timer);
      for (const stop of stops) stop();
    };
  });
  return seated.map((actor) => positions.get().get(actor.id) ?? actor);
}

const areSameActors = ({ actors: held }: TallyProps, { actors }: TallyProps): boolean =>
  held.length === actors.length && held.every(({ id }, at) => id === actors[at]?.id);

/** What a fold hides, counted by state, trouble first. A change of who is counted, as by a filter, shows at once. */
export const Tally = memo((props: TallyProps) => {
  const actors = useLatest(props.actors);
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
}, areSameActors);
