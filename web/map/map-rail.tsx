import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { oneLine } from "../../machines/one-line.ts";
import { happenings } from "../net/happenings.ts";
import { useWaiting } from "../net/queue-store.ts";
import { hrefOf } from "../shell/route.ts";
import { Age } from "../ui/age.tsx";
import { Scroll } from "../ui/layout.tsx";
import { memo } from "../ui/memo.ts";
import { StatusMark } from "../ui/status.tsx";

const itemsShown = 4;

function Waiting(): JSX.Element {
  const waiting = useWaiting();
  return (
    <div class="waiting">
      <h2 class="rail-title">Needs you</h2>
      {waiting.length === 0 && <p class="rail-note">Nobody waits for you.</p>}
      {waiting.slice(0, itemsShown).map(({ id, name, kind, text, since }) => (
        <a key={id} class="waiting-item" href={hrefOf("queue", id)}>
          <span class="inline">
            <StatusMark tone={kind === "failed" ? "bad" : "attention"} />
            <strong class="clip">{name}</strong>
            <span class="grow muted">{kind}</span>
            <Age since={since} />
          </span>
          <span class="waiting-text">{oneLine(text)}</span>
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

function Happenings(): JSX.Element {
  const latest = useSelector(happenings, (all) => all);
  return (
    <>
      <h2 class="rail-title">Just happened</h2>
      {latest.length === 0 && <p class="rail-note">Nothing lately.</p>}
      {latest.map(({ seq, at, name, text, tone, href }) => (
        <a key={seq} class="happening" href={href}>
          <StatusMark tone={tone} />
          <span class="grow">
            <strong>{name}</strong> <span class="muted">{text}</span>
          </span>
          <Age since={at} />
        </a>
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
