import type { JSX } from "preact";
import type { Absent, Returned } from "../../../src/protocol/commands/stash.ts";
import { run, useQuery } from "../../net/commands.ts";
import { useNetLoaded } from "../../net/net-store.ts";
import { type Placed, usePositions } from "../../net/positions.ts";
import { kindOf } from "../../net/status.ts";
import { shownName, useWorkspaces } from "../../net/workspace-names.ts";
import { ActorLink } from "../../ui/actor-link.tsx";
import { Age } from "../../ui/age.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Empty, Page, Problem, Section } from "../../ui/layout.tsx";
import { memo } from "../../ui/memo.ts";
import { StatusMark } from "../../ui/status.tsx";
import { toast } from "../../ui/toast.tsx";
import { Field, FormButton, type Values } from "../forms.tsx";
import { Entry, Rows } from "../parts.tsx";
import { useVersion } from "../use-version.ts";
import { OpenButton } from "./open-button.tsx";

const reaches = [
  ["", "Only this agent"],
  ["tab", "Its whole tab"],
] as const;

const places = [
  ["", "Where they were"],
  ["headless", "Without panes"],
] as const;

const Session = memo(({ session }: { session: Placed }): JSX.Element => {
  const { id, name, tone, word, line } = session;
  async function close({ reach }: Values): Promise<void> {
    const [closed] = reach ? await run("close.tab", { who: id }) : [await run("close", { name: id })];
    if (closed?.state === "waiting") toast(`${name} has ${closed.blockers.join(", ")}, and closes when that ends.`);
  }
  return (
    <Entry
      lead={<StatusMark tone={tone} />}
      title={<ActorLink id={id} />}
      detail={[kindOf(session), word, line].filter(Boolean).join(" · ")}
    >
      <FormButton quiet danger icon="close" title={`Close ${name}`} verb="Close" onSubmit={close}>
        <p>It closes once it has no turn, queued message, dialog or subagent. Its conversation stays on disk.</p>
        <Field name="reach" label="Close" options={reaches} />
      </FormButton>
    </Entry>
  );
});

interface WorkspaceProps {
  workspace: string;
  name: string;
  sessions: Placed[];
}

function Workspace({ workspace, name, sessions }: WorkspaceProps): JSX.Element {
  const actions = (
    <>
      <FormButton
        quiet
        danger
        text="Close all"
        title={`Close ${name}`}
        verb="Close all"
        onSubmit={() => run("close.workspace", { workspace })}
      >
        <p>All of its agents end, with their panes, or none if any is busy.</p>
      </FormButton>
      <FormButton quiet text="Stash" title={`Stash ${name}`} verb="Stash" onSubmit={() => run("stash", { workspace })}>
        <p>Its agents are put away, or none if any is busy. Each comes back with its conversation, role and tab.</p>
      </FormButton>
      <OpenButton workspace={workspace} />
    </>
  );
  return (
    <Section title={name} actions={actions}>
      <Rows items={sessions} atOnce={6}>
        {(session) => <Session key={session.id} session={session} />}
      </Rows>
    </Section>
  );
}

interface AbsentProps {
  title: string;
  sessions: Absent[];
  bringBack(workspace: string, own: Absent[], headless: boolean): Promise<Returned[]>;
  drop?(workspace: string): Promise<unknown>;
}

function Absentees({ title, sessions, bringBack, drop }: AbsentProps): JSX.Element | null {
  const entryOf = ([workspace, own]: [string, Absent[]]): JSX.Element => {
    async function submit({ place }: Values): Promise<void> {
      for (const { name, state, reason } of await bringBack(workspace, own, place === "headless"))
        if (state !== "back") toast(`${name}: ${reason ?? state}`, { tone: "bad" });
    }
    return (
      <Entry
        key={workspace}
        lead={<Icon name="archive" />}
        title={<strong>{shownName(workspace)}</strong>}
        detail={own.map(({ name }) => name).join(", ")}
      >
        <Age since={Math.max(...own.map(({ since }) => since))} />
        {drop && (
          <FormButton
            quiet
            danger
            text="Drop"
            title={`Drop ${shownName(workspace)}`}
            verb="Drop"
            onSubmit={() => drop(workspace)}
          >
            <p>Its sessions count as closed, and cannot be brought back from here.</p>
          </FormButton>
        )}
        <FormButton text="Bring back" title={`Bring back ${shownName(workspace)}`} verb="Bring back" onSubmit={submit}>
          <Field name="place" label="Start them" options={places} />
        </FormButton>
      </Entry>
    );
  };
  return sessions.length === 0 ? null : (
    <Section title={title}>
      <Rows items={[...Map.groupBy(sessions, ({ workspace }) => workspace)]}>{entryOf}</Rows>
    </Section>
  );
}

export default function SessionsView(): JSX.Element {
  const loaded = useNetLoaded();
  const { sessions = [], gone = [] } = Object.groupBy(
    [...usePositions().values()].filter(({ chart, box }) => chart === "session" && !box),
    ({ ended }) => (ended ? "gone" : "sessions"),
  );
  // One that is dropped from the stash steps without coming back.
  const lastGone = Math.max(0, ...gone.map(({ seq }) => seq));
  const version = `${useVersion(["opening", "closing"])}/${sessions.length}/${lastGone}`;
  const stashed = useQuery("stash.list", {}, version);
  const lost = useQuery("restore", { dryRun: true }, version);
  useWorkspaces([...(stashed.data ?? []), ...(lost.data?.sessions ?? [])].map(({ workspace }) => workspace));
  const byWorkspace = [...Map.groupBy(sessions, ({ workspace }) => workspace ?? "")].sort(([a], [b]) =>
    a.localeCompare(b),
  );
  return (
    <Page title="Sessions" actions={<OpenButton />}>
      <Problem>{stashed.error ?? lost.error}</Problem>
      <Absentees
        title="Stashed"
        sessions={stashed.data ?? []}
        bringBack={(workspace, _, headless) => run("pop", { workspace, headless })}
        drop={(workspace) => run("stash.drop", { workspace })}
      />
      <Absentees
        title="Lost, as to a reboot"
        sessions={lost.data?.sessions ?? []}
        bringBack={async (_, own, headless) =>
          (await run("restore", { who: own.map(({ id }) => id), headless })).sessions
        }
      />
      {byWorkspace.map(([workspace, own]) => (
        <Workspace key={workspace} workspace={workspace} name={shownName(workspace)} sessions={own} />
      ))}
      {loaded && sessions.length === 0 && (
        <Empty icon="folder" title="No session is open">
          Open a workspace here, or start pi in any folder.
        </Empty>
      )}
    </Page>
  );
}
