import "../views.css";
import "./teams.css";
import type { JSX } from "preact";
import type { MemberView, SharedBase, TeamView } from "../../../machines/link/views.ts";
import { remoteId } from "../../../machines/operate/views.ts";
import { useStream } from "../../net/commands.ts";
import { useActor } from "../../net/net-store.ts";
import { Section } from "../../ui/layout.tsx";
import { Badge, StatusLabel } from "../../ui/status.tsx";
import { LineCard } from "../board/line-card.tsx";
import { BoxRoom, DispatchButton } from "./boxes.tsx";
import { MessageButton } from "./message-button.tsx";

function Teammate({ team, member }: { team: TeamView; member: MemberView }): JSX.Element {
  const { name, online, bases, box } = member;
  const barred = useActor(remoteId({ team: team.id, device: member.device }))?.task;
  const linesOf = ({ folder, lines }: SharedBase): JSX.Element[] =>
    lines.map((line, index) => (
      <LineCard
        key={`${folder}/${index}`}
        name={line.name}
        now={line.now}
        items={line.items}
        faded={line.state === "stale" || line.state === "ended"}
        labels={[folder !== "." && folder, line.state !== "current" && line.state].map(
          (word) => word && <Badge key={word}>{word}</Badge>,
        )}
      />
    ));
  const lines = bases.flatMap(linesOf);
  const none = box ? barred && `It cannot be operated: ${barred}` : "No main is at work there.";
  const tower = bases.find((base) => base.tower)?.tower;
  const actions = (
    <>
      <Badge>{box ? "box" : "teammate"}</Badge>
      <StatusLabel
        tone={online ? "good" : "ended"}
        word={online ? `online${tower ? `, tower ${tower}` : ""}` : "offline"}
      />
      {box ? (
        box.mayDispatch && <DispatchButton team={team} member={member} />
      ) : (
        <MessageButton team={team} member={member} />
      )}
    </>
  );
  return (
    <Section title={`${team.name} on ${name}`} actions={actions}>
      {box && <BoxRoom box={box} />}
      {lines.length > 0 ? <ul class="board-lines">{lines}</ul> : online && none && <p class="none">{none}</p>}
    </Section>
  );
}

/** What teammates' computers share of the teams' projects. Without a team it is nothing. */
export default function TeammateBases(): JSX.Element {
  const teams = useStream("link.watch", {}).data?.teams ?? [];
  const teammatesOf = (team: TeamView): JSX.Element[] =>
    team.members
      .filter(({ self }) => !self)
      .map((member) => <Teammate key={team.id + member.device} team={team} member={member} />);
  return <>{teams.flatMap(teammatesOf)}</>;
}
