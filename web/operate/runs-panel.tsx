import type { JSX } from "preact";
import { useStream } from "../net/commands.ts";
import type { PanelProps } from "../shell/view.ts";
import { Problem, Scroll, Section } from "../ui/layout.tsx";
import { Rows } from "../views/parts.tsx";
import { runOf } from "../views/tower/activity.tsx";
import { RunUnderWay } from "./tower-runs.tsx";

/** A box's tower takes work by dispatch, so in place of a conversation it shows its runs. */
export default function RunsPanel({ actor }: PanelProps): JSX.Element {
  const { data, error } = useStream("tower.watch", { who: actor.id });
  return (
    <Scroll label={`Runs of ${actor.name}`}>
      <div class="column">
        <Problem>{error}</Problem>
        {data?.run && <RunUnderWay run={data.run} />}
        {data && (
          <Section title="Past runs">
            <Rows items={data.runs.toReversed()} none="None that the box's policy lets this computer see.">
              {runOf}
            </Rows>
          </Section>
        )}
      </div>
    </Scroll>
  );
}
