import type { JSX } from "preact";
import type { DeskView, PastRun, QueuedEvent } from "../../../machines/tower/views.ts";
import { go } from "../../shell/route.ts";
import { Age } from "../../ui/age.tsx";
import { Button } from "../../ui/button.tsx";
import { Section } from "../../ui/layout.tsx";
import { Badge, StatusMark } from "../../ui/status.tsx";
import { moment } from "../moment.ts";
import { Entry, Rows } from "../parts.tsx";

const eventTones = { waiting: "rest", running: "busy", parked: "attention", quiet: "ended" } as const;
const runTones = { done: "good", idled: "ended", failed: "bad", interrupted: "paused", stopped: "paused" } as const;

const eventOf = ({ id, at, kind, from, gist, state }: QueuedEvent): JSX.Element => (
  <Entry key={id} lead={<StatusMark tone={eventTones[state]} />} title={gist} detail={`${kind} from ${from.name}`}>
    <Badge tone={eventTones[state]}>{state}</Badge>
    <Age since={at} />
  </Entry>
);

export const runOf = ({ id, at, kind, outcome, note, peer }: PastRun): JSX.Element => (
  <Entry
    key={id}
    lead={<StatusMark tone={runTones[outcome]} />}
    title={note ?? <span class="muted">No handoff note</span>}
    detail={[`${kind} run`, peer && `for the teammate ${peer}`, outcome, moment(at)].filter(Boolean).join(" · ")}
  >
    <Button quiet onClick={() => go("actor", id, "transcript")}>
      Transcript
    </Button>
  </Entry>
);

/** What a tower has to do, and has done. */
export function Activity({ view }: { view: DeskView | undefined }): JSX.Element {
  const { questions = [], queue = [], runs = [] } = view ?? {};
  return (
    <>
      {questions.length > 0 && (
        <Section title="Open questions">
          <Rows items={questions}>
            {(text) => <Entry key={text} lead={<StatusMark tone="leading" />} title={text} />}
          </Rows>
        </Section>
      )}
      <Section title="Inbox">
        <Rows items={queue} atOnce={10} none="Nothing waits for this tower.">
          {eventOf}
        </Rows>
      </Section>
      <Section title="Past runs">
        <Rows items={runs.toReversed()} none="No model has run for it yet.">
          {runOf}
        </Rows>
      </Section>
    </>
  );
}
