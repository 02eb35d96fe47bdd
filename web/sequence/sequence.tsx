import "./sequence.css";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Envelope, theNet } from "../../machines/message.ts";
import { timeOfDay } from "../../machines/words.ts";
import { useQuery } from "../net/commands.ts";
import { mergeEnvelopes, partyOf, useEnvelopes } from "../net/mail-store.ts";
import { actorsNow } from "../net/net-store.ts";
import { hrefOf } from "../shell/route.ts";
import { ActorLink } from "../ui/actor-link.tsx";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/layout.tsx";
import { memo } from "../ui/memo.ts";

const rowsAtOnce = 60;
const asked = 2000;

/** Those who send, and are no actors. */
export const outsiders: ReadonlyMap<string, string> = new Map([
  ["boss", "You"],
  ["net", theNet.name],
  ["peer", "Teammate"],
]);

/** The latest messages, oldest first, kept current. */
export function useMessages(): Envelope[] {
  const { data: earlier } = useQuery("messages", { limit: asked });
  const live = useEnvelopes();
  return useMemo(() => mergeEnvelopes(earlier ?? [], live), [earlier, live]);
}

/** The last `count` who took part in these messages, in the order of their first. */
export function latestParties(messages: Envelope[], count: number): string[] {
  const parties = messages.flatMap(({ from, to }) => [partyOf(from), to]);
  const latest = new Set([...new Set(parties.toReversed())].slice(0, count));
  return [...new Set(["boss", ...parties])].filter((party) => latest.has(party));
}

/** A message's text is kept only in its receiver's conversation, so its row leads there. */
const MessageRow = memo(({ message, from, to }: { message: Envelope; from: number; to: number }) => {
  const { at, kind, state } = message;
  const receiver = actorsNow().get(message.to)?.name ?? "an agent that has ended";
  const between = `from ${message.from.name} to ${receiver}`;
  return (
    <li>
      <a
        class="message"
        href={hrefOf("actor", message.to)}
        title={`${kind} ${between}, ${state}`}
        data-state={state}
        data-kind={kind}
      >
        <time class="age">{timeOfDay(at)}</time>
        <span
          class="shaft"
          data-leftward={to < from}
          style={{ "--from": Math.min(from, to), "--span": Math.abs(to - from) }}
        >
          <span class="shaft-label">
            {kind}
            {state !== "delivered" && <em> {state}</em>}
            <span class="unseen"> {between}</span>
          </span>
        </span>
      </a>
    </li>
  );
});

interface SequenceProps {
  messages: Envelope[];
  parties: string[];
  onRemove?(party: string): void;
}

/** A column for each party, and an arrow for each message among them, the newest at the bottom. */
export function Sequence({ messages, parties, onRemove }: SequenceProps): JSX.Element {
  const [count, setCount] = useState(rowsAtOnce);
  const among = messages.filter(({ from, to }) => parties.includes(partyOf(from)) && parties.includes(to));
  if (parties.length === 0) {
    return (
      <Empty icon="sequence" title="No messages yet">
        Tasks, results and messages between agents appear here as they are sent.
      </Empty>
    );
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <section class="sequence" aria-label="Messages in sequence" tabIndex={0}>
      <div class="sequence-sheet" style={{ "--lanes": parties.length }}>
        <div class="lanes">
          {parties.map((party) => (
            <div key={party} class="lane">
              <span class="clip">{outsiders.get(party) ?? <ActorLink id={party} />}</span>
              {onRemove && (
                <Button quiet icon="close" label="Take out of the diagram" onClick={() => onRemove(party)} />
              )}
            </div>
          ))}
        </div>
        <div class="lifelines">
          {among.length > count && <Button onClick={() => setCount(count + rowsAtOnce)}>Show older</Button>}
          <ol>
            {among.slice(-count).map((message) => (
              <MessageRow
                key={message.id}
                message={message}
                from={parties.indexOf(partyOf(message.from))}
                to={parties.indexOf(message.to)}
              />
            ))}
          </ol>
        </div>
      </div>
    </section>
  );
}
