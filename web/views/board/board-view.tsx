import type { JSX } from "preact";
import type { BoardLine } from "../../../machines/claims/board-line.ts";
import { counted } from "../../../machines/words.ts";
import type { ClaimView } from "../../../src/protocol/commands/claims.ts";
import { run, useQuery } from "../../net/commands.ts";
import { usePlaced } from "../../net/positions.ts";
import { shownName, useWorkspaces } from "../../net/workspace-names.ts";
import { go } from "../../shell/route.ts";
import type { ViewProps } from "../../shell/view.ts";
import { ActorLink } from "../../ui/actor-link.tsx";
import { Age } from "../../ui/age.tsx";
import { Choice } from "../../ui/button.tsx";
import { Page, Problem, Section } from "../../ui/layout.tsx";
import { Badge, StatusMark } from "../../ui/status.tsx";
import { FormButton } from "../forms.tsx";
import { Entry, Meter, Rows } from "../parts.tsx";
import TeammateBases from "../teams/teammate-bases.tsx";
import { useVersion } from "../use-version.ts";
import { LineCard } from "./line-card.tsx";

function MainName({ id }: { id: string }): JSX.Element {
  const { tone = "ended", word = "ended" } = usePlaced(id) ?? {};
  return (
    <span class="board-main">
      <StatusMark tone={tone} label={word} />
      <ActorLink id={id} />
    </span>
  );
}

function lineOf({ main, duty, state, source, now, items, done, total, updatedAt }: BoardLine): JSX.Element {
  const labels = (
    <>
      {duty !== "coordinator" && <Badge>{duty === "standing" ? "on watch" : duty}</Badge>}
      {source === "manual" && <Badge>own words</Badge>}
      {state !== "current" && <Badge tone={state === "stale" ? "attention" : "ended"}>{state}</Badge>}
      <Age since={updatedAt} />
    </>
  );
  return (
    <LineCard
      key={main}
      name={<MainName id={main} />}
      now={now}
      items={items}
      faded={state !== "current"}
      labels={labels}
    >
      {total > 0 && (
        <div class="board-progress muted small">
          <Meter share={done / total} tone={done === total ? "good" : "busy"} />
          {done} of {total} done
        </div>
      )}
    </LineCard>
  );
}

function claimOf({ id, name, state, resources, waitsFor, workspace, since }: ClaimView): JSX.Element {
  const what = resources.join(", ");
  const standing = state === "held" ? `${name} holds it` : `${name} waits for ${waitsFor.join(", ")}`;
  return (
    <Entry
      key={id}
      lead={<StatusMark tone={state === "held" ? "good" : "paused"} />}
      title={<span class="mono">{what}</span>}
      detail={workspace ? `${standing} · ${shownName(workspace)}` : standing}
    >
      <Age since={since} />
      <FormButton
        quiet
        danger
        text="Revoke"
        title={`Revoke the claim of ${name}`}
        verb="Revoke"
        onSubmit={() => run("actor.send", { who: id, event: "revoke" })}
      >
        <p>
          {name} is told that it has lost <code>{what}</code>, and the next in line gets it.
        </p>
      </FormButton>
    </Entry>
  );
}

function Work(): JSX.Element {
  const { data, error } = useQuery("board.read", {}, useVersion(["board"]));
  const own = data?.filter(({ device }) => !device) ?? [];
  useWorkspaces(own.map(({ workspace }) => workspace));
  return (
    <>
      <Problem>{error}</Problem>
      {data && own.length === 0 && (
        <p class="none">Each main gets a line here, from its todos. There is no main yet.</p>
      )}
      {[...Map.groupBy(own, ({ workspace }) => workspace)].map(([workspace, lines]) => (
        <Section key={workspace} title={shownName(workspace)}>
          <Rows items={lines} atOnce={9} look="board-lines">
            {lineOf}
          </Rows>
        </Section>
      ))}
      <TeammateBases />
    </>
  );
}

export default function BoardView({ path }: ViewProps): JSX.Element {
  const tab = path[0] === "claims" ? "claims" : "work";
  const { data: claims, error } = useQuery("claims", {}, useVersion(["claim"]));
  const tabs = [
    ["work", "Work"],
    ["claims", claims?.length ? counted(claims.length, "claim") : "Claims"],
  ] as const;
  return (
    <Page title="Board" actions={<Choice label="Show" value={tab} options={tabs} onChange={(to) => go("board", to)} />}>
      <Problem>{error}</Problem>
      {tab === "work" && <Work />}
      {tab === "claims" && claims && (
        <Rows
          items={claims.toSorted((a, b) => b.waitsFor.length - a.waitsFor.length)}
          none="No path, port or lock is claimed."
        >
          {claimOf}
        </Rows>
      )}
    </Page>
  );
}
