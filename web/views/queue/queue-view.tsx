import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { oneLine } from "../../../machines/one-line.ts";
import type { QueueItem } from "../../../machines/queue/item.ts";
import { act } from "../../net/commands.ts";
import { gistOf } from "../../net/gist.ts";
import { queue, useQueue } from "../../net/queue-store.ts";
import { NotifyButton } from "../../shell/notify-button.tsx";
import { go, hrefOf, replaceRoute } from "../../shell/route.ts";
import type { ViewProps } from "../../shell/view.ts";
import { Age } from "../../ui/age.tsx";
import { Button } from "../../ui/button.tsx";
import { Empty, Page, Scroll } from "../../ui/layout.tsx";
import { StatusMark } from "../../ui/status.tsx";
import { Fold, Rows } from "../parts.tsx";
import { useKeys } from "../use-keys.ts";
import { AutoSwitch } from "./auto-switch.tsx";
import { ItemCard } from "./item-card.tsx";
import { kinds } from "./kinds.ts";
import { useUnanswered } from "./use-unanswered.ts";

function Items({ items, current }: { items: QueueItem[]; current: string | undefined }): JSX.Element {
  return (
    <Rows items={items} look="">
      {({ id, kind, name, text, questions, since }) => (
        <li key={id}>
          <a class="row" href={hrefOf("queue", id)} aria-current={id === current ? "true" : undefined}>
            <StatusMark tone={kinds[kind].tone} />
            <div class="grow">
              <div class="clip">
                <strong>{name}</strong> <span class="muted">{kind}</span>
              </div>
              <div class="clip muted">{gistOf({ kind, text, questions })}</div>
            </div>
            <Age since={since} />
          </a>
        </li>
      )}
    </Rows>
  );
}

export default function QueueView({ path: [picked] }: ViewProps): JSX.Element {
  const { items, waiting, loaded } = useQueue();
  // The first item is shown unasked, and then stays, whatever comes to outrank it.
  const shown = useRef<string | undefined>(undefined);
  const [unanswered, markDone] = useUnanswered(waiting);
  shown.current = picked ?? shown.current ?? unanswered[0]?.id;
  const current = shown.current;
  const [outcome, setOutcome] = useState("");

  const step = (by: number): void => {
    const next = waiting[waiting.findIndex(({ id }) => id === current) + by];
    if (next) replaceRoute("queue", next.id);
  };
  useKeys({ j: () => step(1), k: () => step(-1) });

  function onDone(words: string): void {
    setOutcome(oneLine(words));
    shown.current = undefined;
    markDone(current);
    const next = queue.get().waiting.find(({ id }) => id !== current);
    replaceRoute("queue", ...(next ? [next.id] : []));
  }

  const group = (title: string, own: QueueItem[], more?: ComponentChildren): JSX.Element | null =>
    own.length === 0 ? null : (
      <Fold key={title} title={`${own.length} ${title}`}>
        <Items items={own} current={current} />
        {more}
      </Fold>
    );
  const idle = items.filter(({ kind, place }) => kind === "idle" && place === "listed");
  const actions = (
    <>
      <NotifyButton />
      <Button quiet onClick={() => go("report")}>
        Report
      </Button>
      <AutoSwitch />
    </>
  );
  const calm = (
    <Empty icon="check" title="Nobody waits for you">
      Questions, plans, permissions and failures come here, most stuck first.
    </Empty>
  );
  return (
    <Page fill title="Queue" actions={actions}>
      {loaded && items.length === 0 && !current && calm}
      {loaded && (items.length > 0 || current) && (
        <div class="split" data-picked={picked !== undefined}>
          <div class="picker queue-list">
            <Scroll label="Items">
              <h2 class="rail-title">{waiting.length || "None"} waiting</h2>
              <Items items={waiting} current={current} />
              {group(
                "snoozed",
                items.filter(({ place }) => place === "skipped"),
              )}
              {group(
                "parked",
                items.filter(({ place }) => place === "parked"),
              )}
              {group(
                "idle",
                idle,
                <Button quiet icon="close" onClick={() => act("queue.dismiss", { id: "idle" })}>
                  Dismiss all idle
                </Button>,
              )}
            </Scroll>
          </div>
          <Scroll label="Item">
            <div class="column item-column">
              <div class="phone-only">
                <Button quiet icon="left" onClick={() => go("queue")}>
                  All items
                </Button>
              </div>
              {current ? (
                <ItemCard key={current} id={current} takesFocus={picked !== undefined} onDone={onDone} />
              ) : (
                calm
              )}
              <p class="muted small words" role="status">
                {outcome && `Last: ${outcome}`}
              </p>
            </div>
          </Scroll>
        </div>
      )}
    </Page>
  );
}
