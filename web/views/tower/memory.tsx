import type { JSX } from "preact";
import { type MemoryEntry, type MemoryKind, memoryKinds, memoryLimits } from "../../../machines/tower/memory.ts";
import { act, run, useQuery } from "../../net/commands.ts";
import { Button } from "../../ui/button.tsx";
import { Problem, Section } from "../../ui/layout.tsx";
import { Badge } from "../../ui/status.tsx";
import { Field, FormButton } from "../forms.tsx";
import { Entry, Rows } from "../parts.tsx";
import { useVersion } from "../use-version.ts";

const words: Readonly<Record<MemoryKind, { title: string; none: string }>> = {
  instruction: { title: "Standing instructions", none: "None yet. Every run of this tower reads what you put here." },
  decision: { title: "Decisions", none: "None yet. The tower proposes one when you settle something." },
};

export function Memory({ workspace }: { workspace: string }): JSX.Element {
  const { data, error, reload } = useQuery("memory", { workspace }, useVersion(["memory-proposal"]));
  const textField = (initial?: string): JSX.Element => (
    <Field
      required
      name="text"
      type="lines"
      label={`In at most ${memoryLimits.entryLength} characters`}
      initial={initial}
    />
  );
  const entryOf = ({ id, text, state, cites }: MemoryEntry): JSX.Element => (
    <Entry key={id} title={text} detail={cites && `You said: ${cites.gist}`}>
      {state === "proposed" && <Badge tone="attention">proposed</Badge>}
      {state === "proposed" && <Button onClick={() => act("memory.confirm", { id }).then(reload)}>Confirm</Button>}
      <FormButton
        quiet
        text="Edit"
        title="Reword it"
        verb="Keep"
        onSubmit={({ text: edited = "" }) => run("memory.edit", { id, text: edited }).then(reload)}
      >
        {textField(text)}
      </FormButton>
      <FormButton
        quiet
        danger
        icon="trash"
        title="Delete this entry"
        verb="Delete"
        onSubmit={() => run("memory.delete", { id }).then(reload)}
      >
        <p>{text}</p>
      </FormButton>
    </Entry>
  );
  const sectionOf = (kind: MemoryKind): JSX.Element => {
    const add = (
      <FormButton
        text="Add"
        icon="plus"
        title={`A new ${kind}`}
        verb="Keep"
        onSubmit={({ text = "" }) => run("memory.add", { workspace, kind, text }).then(reload)}
      >
        {textField()}
      </FormButton>
    );
    return (
      <Section key={kind} title={words[kind].title} actions={add}>
        <Rows items={data?.filter((entry) => entry.kind === kind) ?? []} none={words[kind].none}>
          {entryOf}
        </Rows>
      </Section>
    );
  };
  return (
    <>
      <Problem>{error}</Problem>
      {memoryKinds.map(sectionOf)}
    </>
  );
}
