import "./inspector.css";
import type { JSX } from "preact";
import { useCallback, useEffect, useMemo, useState } from "preact/hooks";
import type { Step } from "../../machines/actor-view.ts";
import type { ChartDrawing, DrawnTransition } from "../../src/protocol/chart-drawing.ts";
import { changesOf, movementOf, subjectOf } from "../net/step-words.ts";
import { replaceRoute } from "../shell/route.ts";
import type { PanelProps } from "../shell/view.ts";
import { Button, Choice } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Problem } from "../ui/layout.tsx";
import { Canvas } from "./canvas.tsx";
import { ContextRail } from "./context-tree.tsx";
import { JournalList } from "./journal-list.tsx";
import { type Light, type Lights, Statechart } from "./statechart.tsx";
import { focusedOn, transitionsOf, useDrawing } from "./use-drawing.ts";
import { useJournal } from "./use-journal.ts";

/** Steps often come in bursts, so those just before the shown one keep a faint light. */
const trailLength = 6;

const railTitles = [
  ["journal", "Journal"],
  ["context", "Context"],
] as const;

function lightsOf(trail: Step[]): Lights {
  const lightOf = (step: Step): Light => (step !== trail.at(-1) ? "recent" : step.refusal ? "refused" : "taken");
  return new Map(trail.flatMap((step) => step.edges.map((edge) => [edge, lightOf(step)] as const)));
}

function Caption({ step, taken }: { step: Step; taken: DrawnTransition[] }): JSX.Element {
  const because = taken.find(({ refusal }) => refusal)?.refusal?.because;
  const guards = step.refusal ? because : [...new Set(taken.flatMap(({ guard }) => guard ?? []))].join(", ");
  return (
    <div class="caption" data-tone={step.refusal ? "bad" : "attention"}>
      <Icon name={step.refusal ? "refused" : "bolt"} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long one scrolls, by keyboard too */}
      <p tabIndex={0}>
        <strong>
          {step.event} {subjectOf(step)} {step.refusal && "refused"}
        </strong>
        {guards && <code>{guards}</code>}
        <span class="caption-text">
          {step.refusal?.reason ?? (movementOf(step) || changesOf(step) || "Nothing changed.")}
        </span>
      </p>
    </div>
  );
}

/** An actor's chart, live, or as it was at the journal row that the address names. */
export default function Inspector({ actor, path: [pinned] }: PanelProps): JSX.Element {
  const whole = useDrawing(actor.chart);
  const [showsWhole, setShowsWhole] = useState(false);
  const journal = useJournal(actor.id);
  const [rail, setRail] = useState<"journal" | "context">("journal");
  const { steps, loadOlder } = journal;
  const pinnedAt = steps.findIndex(({ seq }) => seq === Number(pinned));
  const isLive = pinnedAt < 0;
  const shown = isLive ? steps.length - 1 : pinnedAt;
  const step = steps[shown];
  const oldest = steps[0]?.seq ?? 0;
  const needsOlder = loadOlder !== null && Number(pinned) <= oldest;
  const isGone = pinned !== undefined && isLive && journal.loaded && !needsOlder;
  useEffect(() => {
    if (needsOlder) loadOlder().catch(() => {});
  }, [needsOlder, oldest]);

  const lights = useMemo(() => lightsOf(steps.slice(Math.max(0, shown - trailLength), shown + 1)), [step]);
  const states = isLive || !step ? actor.states : step.to;
  const drawing = whole && !showsWhole ? focusedOn(whole, states) : whole;
  const takenIn = (chart: ChartDrawing | undefined): ReturnType<typeof transitionsOf> =>
    transitionsOf(chart).filter(({ id }) => step?.edges.includes(id));
  const unfold = whole?.focused && (
    <Button quiet pressed={showsWhole} onClick={() => setShowsWhole(!showsWhole)}>
      Unfold all
    </Button>
  );
  const pin = useCallback((seq?: number) => replaceRoute("actor", actor.id, "chart", ...(seq ? [`${seq}`] : [])), []);
  const pinAt = (index: number): void => pin(steps[Math.max(0, index)]?.seq);
  return (
    <div class="split inspector" data-live={isLive}>
      <div class="panel">
        {drawing ? (
          <Canvas
            label={`The ${actor.chart} chart`}
            content={drawing}
            interest={takenIn(drawing)[0]?.box ?? drawing.states.find(({ path }) => path === states[0])}
            tools={unfold}
          >
            <Statechart drawing={drawing} states={states} lights={lights} />
          </Canvas>
        ) : (
          <div class="canvas" />
        )}
        <Problem>{isGone && `The journal no longer holds step ${pinned}. This is the chart as it is now.`}</Problem>
        <div class="playback">
          {step && <Caption step={step} taken={takenIn(whole)} />}
          <div class="scrubber">
            <Button quiet icon="left" label="Step back" disabled={shown <= 0} onClick={() => pinAt(shown - 1)} />
            <input
              type="range"
              aria-label="Journal position"
              aria-valuetext={`${step?.event}, step ${shown + 1} of ${steps.length}`}
              min={0}
              max={Math.max(0, steps.length - 1)}
              value={shown}
              onInput={({ currentTarget }) => pinAt(currentTarget.valueAsNumber)}
            />
            <Button quiet icon="right" label="Step forward" disabled={isLive} onClick={() => pinAt(shown + 1)} />
            <Button primary={!isLive} quiet={isLive} pressed={isLive} onClick={() => pin()}>
              Live
            </Button>
          </div>
        </div>
      </div>
      <aside class="rail" aria-label="Journal and context">
        <Choice label="Show" value={rail} options={railTitles} onChange={setRail} />
        {rail === "journal" ? (
          <JournalList journal={journal} shown={shown} onPick={pin} />
        ) : (
          <ContextRail who={actor.id} steps={steps} step={step} />
        )}
      </aside>
    </div>
  );
}
