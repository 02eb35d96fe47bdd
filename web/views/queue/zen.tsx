import "./zen.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { oneLine } from "../../../machines/one-line.ts";
import { counted } from "../../../machines/words.ts";
import { useActors } from "../../net/net-store.ts";
import { useQueue } from "../../net/queue-store.ts";
import { statusOf } from "../../net/status.ts";
import { go } from "../../shell/route.ts";
import { Button } from "../../ui/button.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Scroll } from "../../ui/layout.tsx";
import { useKeys } from "../use-keys.ts";
import { AutoSwitch } from "./auto-switch.tsx";
import { ItemCard } from "./item-card.tsx";
import { useUnanswered } from "./use-unanswered.ts";

function AtWork(): JSX.Element {
  const busy = [...useActors().values()].filter((actor) => actor.position && statusOf(actor).tone === "busy");
  return <>{busy.length > 0 ? `${counted(busy.length, "agent")} at work.` : "Nobody is at work."}</>;
}

/** Rests until it is asked for a card, and comes back to rest after each. */
export default function Zen(): JSX.Element {
  const { items, waiting: listed, loaded } = useQueue();
  const [waiting, markDone] = useUnanswered(listed);
  const [{ card, outcome }, setScreen] = useState<{ card?: string; outcome?: string }>({});
  const snoozed = items.filter(({ place }) => place === "skipped").length;
  const showNext = (): void => setScreen((screen) => (screen.card || !waiting[0] ? screen : { card: waiting[0].id }));
  const back = (): void => (card ? setScreen({}) : go("map"));
  const onDone = (words: string): void => {
    markDone(card);
    setScreen({ outcome: words });
  };
  useKeys({ Enter: showNext, Escape: back });
  return (
    <>
      <header class="inline zen-bar">
        <Button quiet icon="left" title="Escape" onClick={back}>
          {card ? "Rest" : "Leave Zen"}
        </Button>
        <div class="inline at-end">{card ? <span class="muted">{waiting.length} waiting</span> : <AutoSwitch />}</div>
      </header>
      <Scroll label="Zen">
        <div class="column item-column zen">
          <h1 class="unseen">Zen</h1>
          {card && <ItemCard key={card} takesFocus id={card} onDone={onDone} />}
          {!card && loaded && (
            <div class="zen-rest words" data-tone={waiting.length > 0 ? "attention" : "rest"}>
              <div class="zen-ring" aria-hidden="true">
                <Icon name={waiting.length > 0 ? "inbox" : "moon"} />
              </div>
              <h2 aria-live="polite">
                {waiting.length === 0 ? "Nothing needs you" : `${counted(waiting.length, "thing")} for you`}
              </h2>
              <p class="muted">
                <AtWork /> {snoozed > 0 && `${snoozed} snoozed.`}
              </p>
              <div class="zen-next">
                {waiting.length > 0 && (
                  <Button primary title="Enter" onClick={showNext}>
                    Show the next
                  </Button>
                )}
                <p class="muted small" role="status">
                  {oneLine(outcome ?? "")}
                </p>
              </div>
            </div>
          )}
        </div>
      </Scroll>
    </>
  );
}
