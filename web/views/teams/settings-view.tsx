import "./teams.css";
import type { JSX } from "preact";
import type { LetterView } from "../../../machines/link/views.ts";
import { act, run, useQuery, useStream } from "../../net/commands.ts";
import { Button } from "../../ui/button.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Empty, Page, Problem, Section } from "../../ui/layout.tsx";
import { Badge } from "../../ui/status.tsx";
import { Field, FormButton } from "../forms.tsx";
import { moment } from "../moment.ts";
import { Entry, Rows } from "../parts.tsx";
import { TeamSection } from "./team-section.tsx";

const folderField = <Field required name="dir" label="The project's folder on this computer" hint="~/code/shop" />;

const letterOf = ({ id, at, direction, name, text, state, reason }: LetterView): JSX.Element => (
  <Entry
    key={id}
    lead={<Icon name={direction === "out" ? "send" : "inbox"} />}
    title={<span class="letter">{text}</span>}
    detail={`${direction === "out" ? "to" : "from the teammate"} ${name} · ${moment(at)}${reason ? ` · ${reason}` : ""}`}
  >
    <Badge tone={state === "failed" ? "bad" : undefined}>{state}</Badge>
  </Entry>
);

function Letters(): JSX.Element {
  const changes = useStream("link.follow", {}, (count: number | undefined) => (count ?? 0) + 1).data;
  const { data = [] } = useQuery("link.messages", { limit: 20 }, changes);
  return (
    <Section title="Latest messages">
      <Rows items={data.toReversed()} atOnce={8} none="Nothing has been sent or received.">
        {letterOf}
      </Rows>
    </Section>
  );
}

export default function SettingsView(): JSX.Element {
  const { data, error } = useStream("link.watch", {});
  const nameField = (
    <Field name="computer" label="What teammates call this computer; it cannot be changed later" initial={data?.name} />
  );
  async function nameComputer(name: string | undefined): Promise<void> {
    if (name && name !== data?.name) await run("link.on", { name });
  }
  const actions = (
    <>
      <FormButton
        text="Join"
        title="Join a team"
        verb="Ask to join"
        onSubmit={({ invite, dir, computer }) => nameComputer(computer).then(() => run("link.join", { invite, dir }))}
      >
        <Field required name="invite" type="lines" label="The invite" />
        {folderField}
        {nameField}
      </FormButton>
      <FormButton
        primary
        text="Create"
        title="Create a team"
        verb="Create team"
        onSubmit={({ relay = "", dir, token, name, computer }) =>
          nameComputer(computer).then(() => run("link.create", { relay, dir, token, name }))
        }
      >
        {folderField}
        <Field required name="relay" label="Relay, or several with commas" hint="https://relay.example.org" />
        <Field required name="token" type="password" label="One-time token" hint="From straw-relay token" />
        <Field name="name" label="The team's name" hint="By default, the folder's" />
        {nameField}
      </FormButton>
    </>
  );
  return (
    <Page title="Settings › Teams" actions={actions}>
      <Problem>{error}</Problem>
      <Rows items={data?.notices ?? []}>
        {({ actor, text }) => (
          <Entry key={actor} lead={<Icon name="alert" />} title={text}>
            <Button onClick={() => act("actor.send", { who: actor, event: "dismiss" })}>Dismiss</Button>
          </Entry>
        )}
      </Rows>
      {data?.teams.length === 0 && (
        <Empty icon="people" title="No team yet">
          In a team, your towers talk to your teammates' and see their boards, through a relay that can read none of it.
        </Empty>
      )}
      {data?.teams.map((team) => (
        <TeamSection key={team.id} team={team} />
      ))}
      {data && data.teams.length > 0 && <Letters />}
    </Page>
  );
}
