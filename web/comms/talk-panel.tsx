import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { oneLine } from "../../machines/one-line.ts";
import { act, run, useQuery } from "../net/commands.ts";
import { envelopes } from "../net/mail-store.ts";
import { useWaiting } from "../net/queue-store.ts";
import { isAgent, statusOf } from "../net/status.ts";
import { hrefOf } from "../shell/route.ts";
import type { PanelProps } from "../shell/view.ts";
import { Button } from "../ui/button.tsx";
import { Composer } from "../ui/composer.tsx";
import { Icon } from "../ui/icon.tsx";
import { Badge, StatusMark } from "../ui/status.tsx";
import { upload } from "../views/upload.ts";
import AgentFacts from "./agent-facts.tsx";
import { Transcript } from "./transcript.tsx";

const queuedShown = 3;

function Queued({ who }: { who: string }): JSX.Element {
  const version = useSelector(envelopes, (all) =>
    all.flatMap(({ id, to, state }) => (to === who ? [id + state] : [])).join(),
  );
  const { data: messages = [] } = useQuery("messages.queued", { who }, version);
  const [showsAll, setShowsAll] = useState(false);
  return (
    <ul class="queued" aria-label="Queued messages">
      {(showsAll ? messages : messages.slice(0, queuedShown)).map(({ id, from, text, followUp }) => (
        <li key={id}>
          <Icon name="clock" />
          <strong>{from.role === "boss" ? "You" : from.name}</strong>
          <span class="grow clip" title={text}>
            {oneLine(text)}
          </span>
          <Badge>{followUp ? "after its answer" : "queued"}</Badge>
        </li>
      ))}
      {!showsAll && messages.length > queuedShown && (
        <li>
          <Button quiet onClick={() => setShowsAll(true)}>
            Show {messages.length - queuedShown} more
          </Button>
        </li>
      )}
    </ul>
  );
}

/** What an agent on a box asks stands in its terminal. */
function Asks({ actor }: Pick<PanelProps, "actor">): JSX.Element | null {
  const item = useWaiting().find((waiting) => waiting.actor === actor.id);
  if (!item && !(actor.box && statusOf(actor).tone === "attention")) return null;
  return (
    <a class="asks" href={item ? hrefOf("queue", item.id) : hrefOf("actor", actor.id, "terminal")}>
      <StatusMark tone="attention" />
      <span class="grow clip">{item ? oneLine(item.text) : `${actor.name} waits for an answer.`}</span>
      <strong>Answer</strong>
      <Icon name="right" />
    </a>
  );
}

export default function TalkPanel({ actor }: PanelProps): JSX.Element {
  const { id, name, ended } = actor;
  const isBusy = statusOf(actor).tone === "busy";
  return (
    <div class="split talk">
      <div class="panel">
        <Transcript who={id} />
        <div class="talk-foot">
          <Asks actor={actor} />
          <Queued who={id} />
          {ended ? (
            <p class="muted">{name} has ended, and takes no messages.</p>
          ) : (
            isAgent(actor) && (
              <Composer
                draftKey={id}
                placeholder={isBusy ? `Steer ${name}: it reads this after its current tool` : `Message ${name}`}
                sendLabel={isBusy ? "Steer" : "Send"}
                otherLabel={isBusy ? "Follow up" : undefined}
                upload={actor.box ? undefined : upload}
                onSend={(message, followUp) => run("send", { to: id, message, followUp })}
              >
                {isBusy && (
                  <Button icon="stop" label={`Interrupt ${name}`} onClick={() => act("actor.stop", { who: id })} />
                )}
              </Composer>
            )
          )}
        </div>
      </div>
      <aside class="rail" aria-label="About this agent">
        <AgentFacts actor={actor} />
      </aside>
    </div>
  );
}
