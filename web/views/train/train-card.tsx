import "./train.css";
import type { JSX } from "preact";
import type { CheckView, TrainView } from "../../../machines/train/views.ts";
import { counted } from "../../../machines/words.ts";
import { act } from "../../net/commands.ts";
import { useActor } from "../../net/net-store.ts";
import { inWords, lastPart } from "../../net/status.ts";
import { hrefOf } from "../../shell/route.ts";
import { Age } from "../../ui/age.tsx";
import { Button } from "../../ui/button.tsx";
import { StatusLabel, StatusMark, type Tone } from "../../ui/status.tsx";
import { Fold } from "../parts.tsx";
import { Rounds } from "./rounds.tsx";

function fateOf({ landed, dropped, suspects, aboard }: TrainView, branch: string): { tone: Tone; word: string } {
  if (landed.includes(branch)) return { tone: "good", word: "landed" };
  if (dropped.includes(branch)) return { tone: "bad", word: "dropped" };
  if (suspects.includes(branch)) return { tone: "attention", word: "suspect" };
  return aboard.includes(branch) ? { tone: "busy", word: "aboard" } : { tone: "ended", word: "got off" };
}

interface CardProps {
  train: TrainView;
  open: boolean;
  onLog(check: CheckView): void;
}

export function TrainCard({ train, open, onLog }: CardProps): JSX.Element {
  const {
    id,
    name,
    state,
    ended,
    summary,
    hold,
    aboard,
    landed,
    dropped,
    suspects,
    rounds,
    checks,
    pullRequest,
    since,
  } = train;
  const attention = useActor(id)?.attention;
  // Each check holds the first cars aboard, so they turn up in boarding order.
  const checked = checks.flatMap(({ branches }) => branches);
  const cars = [...new Set([...checked, ...landed, ...dropped, ...aboard])];
  const tone = hold || attention ? "attention" : !ended ? "busy" : landed.length > 0 ? "good" : "ended";
  const notice = attention?.text ?? hold?.text;
  return (
    <article class="card stack train words">
      <header class="inline">
        <h3>
          <a class="actor-link" href={hrefOf("actor", id, "chart")}>
            {name}
          </a>
        </h3>
        <StatusLabel tone={tone} word={hold ? "held" : inWords(lastPart(state))} />
        {!notice?.includes(summary) && <span class="muted train-summary">{summary}</span>}
        <Age since={since} />
      </header>
      {notice && (
        <div class="inline train-hold">
          <span class="grow">{notice}</span>
          {attention?.options.map(({ label, event }) => (
            <Button key={event} onClick={() => act("actor.send", { who: id, event })}>
              {label}
            </Button>
          ))}
        </div>
      )}
      <ol class="cars" aria-label="Cars">
        {cars.map((branch, index) => {
          const fate = fateOf(train, branch);
          return (
            <li key={branch} data-tone={fate.tone} title={`${branch}: ${fate.word}`}>
              <span class="muted">{index + 1}</span>
              <span class="clip">{branch}</span>
              <StatusMark tone={fate.tone} label={fate.word} />
            </li>
          );
        })}
      </ol>
      {suspects.length > 0 && (
        <p class="muted">A red check has placed a culprit among {counted(suspects.length, "car")}.</p>
      )}
      {pullRequest?.startsWith("https://") && (
        <p>
          <a href={pullRequest} target="_blank" rel="noopener noreferrer">
            {pullRequest}
          </a>
        </p>
      )}
      {checks.length > 0 && (
        <Fold open={open} title={`${counted(checks.length, "check")} in ${counted(rounds, "round")}`}>
          <Rounds cars={cars} checks={checks} onLog={onLog} />
        </Fold>
      )}
    </article>
  );
}
