import "./queue.css";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { answerWords } from "../../../machines/queue/item.ts";
import type { Given } from "../../../machines/queue/read-answer.ts";
import { askerNote } from "../../../machines/queue/words.ts";
import { reasonOf } from "../../../machines/refusal.ts";
import { printable } from "../../../src/protocol/printable.ts";
import { act, run, useQuery } from "../../net/commands.ts";
import { useQueue } from "../../net/queue-store.ts";
import { shownName } from "../../net/workspace-names.ts";
import { ActorLink } from "../../ui/actor-link.tsx";
import { Age } from "../../ui/age.tsx";
import { Button } from "../../ui/button.tsx";
import { Problem } from "../../ui/layout.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { Badge, StatusMark } from "../../ui/status.tsx";
import { moment } from "../moment.ts";
import { Fold } from "../parts.tsx";
import { Answers, quickOptions, repeatsQuestions } from "./answers.tsx";
import { kinds } from "./kinds.ts";

/** A key that comes sooner than this after the card, or after another such key, was meant for what was there before. */
const readingMs = 600;

interface CardProps {
  id: string;
  takesFocus: boolean;
  /** The boss is through with it, in these words. */
  onDone(outcome: string): void;
}

function Excerpt({ id }: { id: string }): JSX.Element | null {
  const { data, error } = useQuery("queue.show", { id });
  return data || error ? <pre class="quoted">{error ?? (data?.excerpt || "Nothing yet.")}</pre> : null;
}

/** One item, until the boss is done with it: one that is settled elsewhere stays, and says so. Give it a `key`. */
export function ItemCard({ id, takesFocus, onDone }: CardProps): JSX.Element {
  const open = useQueue().items.find((item) => item.id === id);
  const lastSeen = useRef(open);
  lastSeen.current = open ?? lastSeen.current;
  const item = lastSeen.current;
  const hasPane = useQuery("pane.show", item?.actor ? { who: item.actor } : null).data;
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const element = useRef<HTMLElement>(null);
  const quietSince = useRef(0);
  const isSettled = !open && !busy;
  useLayoutEffect(() => {
    quietSince.current = Date.now();
    if (takesFocus) element.current?.focus({ preventScroll: true });
  }, [takesFocus]);

  async function finish(work: () => Promise<string>): Promise<void> {
    setBusy(true);
    setProblem("");
    try {
      onDone(await work());
    } finally {
      setBusy(false);
    }
  }
  const showing = (work: Promise<void>): Promise<void> => work.catch((error) => setProblem(reasonOf(error)));
  const send = (given: Given): Promise<void> =>
    finish(async () => `${item?.name}: ${answerWords((await run("queue.answer", { id, ...given })).answer)}`);
  const attempt = (given: Given): Promise<void> => showing(send(given));
  const snooze = (): Promise<void> =>
    showing(finish(async () => `Snoozed until ${moment((await run("queue.skip", { id })).until)}`));
  const dismiss = (): Promise<void> => showing(finish(() => run("queue.dismiss", { id }).then(() => "Dismissed")));

  function onKeyDown(event: KeyboardEvent): void {
    const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
    if (busy || ctrlKey || metaKey || altKey || !/^(Enter|s|[1-9])$/.test(key)) return;
    if (key === "Enter" ? target !== element.current : (target as Element).closest("input, textarea, dialog")) return;
    event.preventDefault();
    const isTooSoon = repeat || Date.now() - quietSince.current < readingMs;
    quietSince.current = Date.now();
    if (isTooSoon) return;
    const option = item && quickOptions(item)[Number(key) - 1];
    if (isSettled) onDone("");
    else if (key === "s") void snooze();
    else if (option !== undefined) void attempt({ pick: [[option]] });
    else if (key === "Enter" && item?.takes.includes("allow")) allowOnceSeen();
    else if (key === "Enter") element.current?.querySelector("textarea")?.focus();
  }

  /** What is to be allowed can go on below the screen's edge, behind blank lines too. */
  function allowOnceSeen(): void {
    const verdicts = element.current?.querySelector(".verdicts");
    const edge = element.current?.closest(".scroll")?.getBoundingClientRect().bottom ?? innerHeight;
    if (verdicts && verdicts.getBoundingClientRect().top > edge) verdicts.scrollIntoView({ block: "end" });
    else void attempt({ answer: "allow" });
  }

  /** The second click of a double click may find the next card's button under it. */
  function dropSecondClick(event: MouseEvent): void {
    if (event.detail > 1 && (event.target as Element).closest("button:not([aria-pressed])")) event.stopPropagation();
  }

  return (
    <article
      ref={element}
      class="card item-card words"
      aria-label={item ? `${item.name} ${kinds[item.kind].asks}` : "Settled item"}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onClickCapture={dropSecondClick}
    >
      {item && (
        <>
          <header class="inline">
            <StatusMark tone={isSettled ? "ended" : kinds[item.kind].tone} />
            <h2 class="grow">
              {item.actor ? <ActorLink id={item.actor} /> : item.name}{" "}
              <span class="muted">{kinds[item.kind].asks}</span>
            </h2>
            {item.behind > 0 && <Badge tone="attention">{item.behind} behind it</Badge>}
            {item.workspace && <Badge>{shownName(item.workspace)}</Badge>}
            <Age since={item.since} />
          </header>
          {/* What is to be allowed is shown letter for letter, the invisible ones too. */}
          {item.kind === "permission" ? (
            <pre class="quoted">{printable(item.text)}</pre>
          ) : (
            !repeatsQuestions(item) && <Markdown text={item.text} />
          )}
          {!isSettled && askerNote(item) && <p class="muted">{askerNote(item)}</p>}
          <fieldset class="stack" disabled={isSettled}>
            <Answers item={item} send={send} attempt={attempt} />
          </fieldset>
          <Problem>{problem}</Problem>
        </>
      )}
      <div role="status" class="inline settled">
        {isSettled && <span class="grow">Settled elsewhere. It no longer waits for you.</span>}
        {isSettled && <Button onClick={() => onDone("")}>Go on</Button>}
      </div>
      {item && !isSettled && (
        <footer>
          <div class="inline">
            {item.place === "listed" && (
              <Button quiet icon="clock" title="S" onClick={snooze}>
                Snooze
              </Button>
            )}
            {item.dismissable && (
              <Button quiet icon="close" onClick={dismiss}>
                Dismiss
              </Button>
            )}
            {hasPane && (
              <Button quiet icon="terminal" onClick={() => act("queue.open", { id })}>
                Go to its pane
              </Button>
            )}
          </div>
          {item.actor && (
            <Fold title="What led to this">
              <Excerpt id={id} />
            </Fold>
          )}
        </footer>
      )}
    </article>
  );
}
