import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ActorView } from "../../../machines/actor-view.ts";
import type { ConversationLine, DeskView, InstructionView } from "../../../machines/tower/views.ts";
import { streamedText } from "../../../src/protocol/streamed-text.ts";
import { useStream } from "../../net/commands.ts";
import { hrefOf } from "../../shell/route.ts";
import { Button } from "../../ui/button.tsx";
import { Markdown } from "../../ui/markdown.tsx";
import { StatusLabel } from "../../ui/status.tsx";
import { moment } from "../moment.ts";
import { Fold } from "../parts.tsx";

const atOnce = 20;
const instructionTones = { waiting: "rest", received: "busy", answered: "good", failed: "bad" } as const;

function Said({ line: { from, at, text }, speaker }: { line: ConversationLine; speaker: string }): JSX.Element {
  return (
    <li class="spoken" data-from={from}>
      <div class="small muted">
        <strong>{from === "boss" ? "You" : speaker}</strong> {moment(at)}
      </div>
      {from === "boss" ? <p>{text}</p> : <Markdown text={text} />}
    </li>
  );
}

function Instruction({
  instruction: { tower, state, text, boss, answer },
}: {
  instruction: InstructionView;
}): JSX.Element {
  const title = (
    <>
      <span class="grow clip">
        <span class="muted">Handed to</span> <strong>{tower}</strong> <span class="muted">{text.slice(0, 200)}</span>
      </span>
      <StatusLabel tone={instructionTones[state]} word={state} />
    </>
  );
  return (
    <li class="list handed">
      <Fold title={title}>
        <dl>
          <dt>Your words</dt>
          <dd>{boss.join("\n\n") || "None: the head asked by itself."}</dd>
          <dt>The head's</dt>
          <dd>{text}</dd>
          <dt>Answer</dt>
          <dd>{answer ?? "None yet."}</dd>
        </dl>
      </Fold>
    </li>
  );
}

function Running({ run }: { run: ActorView }): JSX.Element {
  const { data } = useStream("transcript.watch", { who: run.id, limit: 1 }, (text: string | undefined, change) =>
    streamedText(text ?? "", change),
  );
  return (
    <li class="spoken">
      <div class="inline small">
        <StatusLabel tone="busy" word="A run is under way" />
        <a class="actor-link" href={hrefOf("actor", run.id, "transcript")}>
          Watch it
        </a>
      </div>
      <p class="muted">{data?.slice(-2000)}</p>
    </li>
  );
}

/** What was said and what was handed on, in the order of time. */
export function Conversation({ view: { desk, run, conversation, instructions } }: { view: DeskView }): JSX.Element {
  const all = [...conversation, ...instructions].sort((a, b) => a.at - b.at);
  const [limit, setLimit] = useState(atOnce);
  const shown = all.slice(-limit);
  return (
    <ol class="conversation words">
      {all.length > limit && (
        <li>
          <Button quiet onClick={() => setLimit(limit + atOnce)}>
            Show earlier
          </Button>
        </li>
      )}
      {shown.map((thing) =>
        "from" in thing ? (
          <Said key={thing.id} line={thing} speaker={desk.name} />
        ) : (
          <Instruction key={thing.id} instruction={thing} />
        ),
      )}
      {run && <Running key={run.id} run={run} />}
    </ol>
  );
}
