import type { JSX } from "preact";
import { trustLevels, trustWords } from "../../../machines/link/trust.ts";
import type { JoinRequest, MemberView, TeamView } from "../../../machines/link/views.ts";
import { act, run } from "../../net/commands.ts";
import { Button } from "../../ui/button.tsx";
import { Problem, Section } from "../../ui/layout.tsx";
import { Badge, StatusLabel, StatusMark } from "../../ui/status.tsx";
import { Field, FormButton } from "../forms.tsx";
import { moment } from "../moment.ts";
import { Entry, Rows } from "../parts.tsx";
import { BoxRoom, DispatchButton, Units } from "./boxes.tsx";
import { InviteButton } from "./invite-button.tsx";
import { MessageButton } from "./message-button.tsx";

function Join({ request: { id, name, choices, expiresAt } }: { request: JoinRequest }): JSX.Element {
  return (
    <div class="card stack words team-note">
      <p>
        <strong>{name}</strong> asks to join. Have its owner tell you the safety words, and pick them by{" "}
        {moment(expiresAt)}. A wrong pick ends the invite.
      </p>
      <div class="inline">
        {choices.map((words) => (
          <Button key={words} onClick={() => act("link.approve", { id, words }, `${name} is in the team`)}>
            {words}
          </Button>
        ))}
      </div>
    </div>
  );
}

function Member({ team, member }: { team: TeamView; member: MemberView }): JSX.Element {
  const { device, name, role, self, online, trust, box } = member;
  const about = { team: team.id, device };
  const otherRole = role === "admin" ? "member" : "admin";
  const levels = trustLevels.toSorted((a, b) => Number(b === trust) - Number(a === trust));
  return (
    <Entry
      lead={<StatusMark tone={online ? "good" : "ended"} />}
      title={
        <>
          <strong>{name}</strong> {role === "admin" && <Badge>admin</Badge>} {box && <Badge>box</Badge>}
        </>
      }
      detail={`${self ? "this computer" : online ? "online" : "offline"} · ${device}`}
    >
      {box && <BoxRoom box={box} />}
      {box?.mayDispatch && !self && <DispatchButton team={team} member={member} />}
      {trust && (
        <FormButton
          text={`Trust: ${trust}`}
          title={`How far this computer trusts ${name}`}
          verb="Set"
          onSubmit={({ level }) => run("link.trust", { device, level: level as typeof trust })}
        >
          {trustLevels.map((level) => (
            <p key={level}>
              <strong>{level}</strong> <span class="muted">{trustWords[level]}.</span>
            </p>
          ))}
          <Field name="level" label="Level" options={levels.map((level) => [level, level])} />
        </FormButton>
      )}
      {!self && !box && <MessageButton team={team} member={member} />}
      {!self && team.role === "admin" && (
        <>
          <FormButton
            quiet
            icon="person"
            title={`Make ${name} ${otherRole === "admin" ? "an admin" : "a member"}`}
            verb="Change role"
            onSubmit={() => run("link.role", { ...about, role: otherRole })}
          >
            <p>An admin changes roles, removes devices and rotates the team's key.</p>
          </FormButton>
          <FormButton
            quiet
            danger
            icon="trash"
            title={`Remove ${name}`}
            verb="Remove"
            onSubmit={() => run("link.remove", about)}
          >
            <p>The team gets a new key, so {name} can read nothing that is sent from now on.</p>
          </FormButton>
        </>
      )}
    </Entry>
  );
}

const manners = [
  ["", "Tell the others, then leave"],
  ["force", "Forget it here at once, without telling them"],
] as const;

export function TeamSection({ team }: { team: TeamView }): JSX.Element {
  const { id, actor, name, folder, relay, state, role, epoch, words, members, joins, alarms } = team;
  const actions = (
    <>
      <StatusLabel tone={state === "online" ? "good" : state === "offline" ? "paused" : "busy"} word={state} />
      {role === "admin" && <InviteButton team={team} />}
      {role === "admin" && (
        <Button quiet onClick={() => act("link.rotate", { team: id }, "The team has a new key")}>
          Rotate key
        </Button>
      )}
      <FormButton
        quiet
        danger
        text="Leave"
        title={`Leave ${name}`}
        verb="Leave"
        onSubmit={({ how }) => run("link.leave", { team: id, force: how === "force" })}
      >
        <p>To come back, this computer needs a new invite.</p>
        <Field name="how" label="How" options={manners} />
      </FormButton>
    </>
  );
  return (
    <Section title={name} actions={actions}>
      <p class="muted small words">
        {folder} · {relay.replaceAll(",", ", ")} · key {epoch}
      </p>
      {alarms.map((alarm) => (
        <Problem key={alarm}>{alarm}</Problem>
      ))}
      {alarms.length > 0 && (
        <div class="inline">
          <Button onClick={() => act("actor.send", { who: actor, event: "dismiss" })}>Dismiss alarms</Button>
        </div>
      )}
      {words && (
        <div class="card team-note">
          <p>Tell the inviter these safety words, by voice or in person:</p>
          <p class="safety-words">{words}</p>
        </div>
      )}
      {joins.map((request) => (
        <Join key={request.id} request={request} />
      ))}
      <Rows items={members}>{(member) => <Member key={member.device} team={team} member={member} />}</Rows>
      {members.map(({ device, name, box }) => box?.fault && <Problem key={device}>{`${name}: ${box.fault}`}</Problem>)}
      <Units team={id} />
    </Section>
  );
}
