import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { gistOf } from "../net/gist.ts";
import { type Happening, happenings } from "../net/happenings.ts";
import { useWaiting } from "../net/queue-store.ts";
import { hrefOf } from "../shell/route.ts";
import { Age } from "../ui/age.tsx";
import { Scroll } from "../ui/layout.tsx";
import { memo } from "../ui/memo.ts";
import { StatusMark } from "../ui/status.tsx";
import { useCalm } from "../ui/use-calm.ts";
import { useTurn } from "../ui/use-turn.ts";

const itemsShown = 4;

function Waiting(): JSX.Element {
  const waiting = useWaiting();
  return (
    <div class="waiting">
      <h2 class="rail-title">Needs you</h2>
      {waiting.length === 0 && <p class="rail-note">Nobody waits for you.</p>}
      {waiting.slice(0, itemsShown).map(({ id, name, kind, text, questions, since }) => (
        <a key={id} class="waiting-item" href={hrefOf("queue", id)}>
          <span class="inline">
            <StatusMark tone={kind === "failed" ? "bad" : "attention"} />
            <strong class="clip">{name}</strong>
            <span class="grow muted">{kind}</span>
            <Age since={since} />
          </span>
          <span class="waiting-text">{gistOf({ kind, text, questions })}</span>
        </a>
      ))}
      {waiting.length > itemsShown && (
        <a class="rail-note" href={hrefOf("queue")}>
          and {waiting.length - itemsShown} more
        </a>
      )}
    </div>
  );
}

const HappeningRow = memo(({ at, name, text, tone, href }: Happening) => (
  <a class="happening" href={href}>
    <StatusMark tone={tone} />
    <span class="grow">
      <strong>{name}</strong> <span class="muted">{text}</span>
    </span>
    <Age since={at} />
  </a>
));

/** The list follows the map, at a pace at which it can be read. */
const pauseMs = 300;

function Happenings(): JSX.Element | null {
  const latest = useCalm(
    useSelector(happenings, (all) => all),
    pauseMs,
  );
  if (!useTurn(latest.length)) return null;
  return (
    <>
      <h2 class="rail-title">Just happened</h2>
      {latest.length === 0 && <p class="rail-note">Nothing lately.</p>}
      {latest.map((happening) => (
        <HappeningRow key={happening.href} {...happening} />
      ))}
    </>
  );
}

/** Who needs the boss, and what happened. Each happening opens its chart at that step, which says why. */
export const MapRail = memo(() => (
  <aside class="rail map-rail" aria-label="What needs you, and what happened">
    <Scroll label="Latest">
      <Waiting />
      <Happenings />
    </Scroll>
  </aside>
));
