import type { AllyPolicy } from "../../actors/link/ally-policy.ts";
import type { Letters } from "../../actors/link/letters.ts";
import type { Peers, Run } from "../../actors/tower/ports.ts";
import { folderOf } from "../../machines/hosts/workspace.ts";
import { isQuestion, type Letter } from "../../machines/link/letter.ts";
import { Refusal } from "../../machines/refusal.ts";
import { findContact } from "./find.ts";
import type { Overview } from "./overview.ts";
import type { Team } from "./team.ts";
import type { Teams } from "./teams.ts";
import { presenceWords } from "./words.ts";

interface PeerParts {
  teams: Teams;
  letters: Letters;
  overview: Overview;
  policy: AllyPolicy;
}

/** A tower sees and reaches only the team of its own project. */
export function towerPeers({ teams, letters, overview, policy }: PeerParts): Peers {
  const teamOf = ({ context: { workspace } }: Run): Team | undefined =>
    workspace ? teams.covering(folderOf(workspace)) : undefined;

  function letterTo(run: Run, id: string | undefined): Letter | undefined {
    const letter = id ? letters.get(id) : undefined;
    return letter?.direction === "in" && letter.team === teamOf(run)?.id ? letter : undefined;
  }

  return {
    // Never by name: a teammate could pick a local agent's, and get what was meant for that.
    knows: (run, id) => letterTo(run, id) !== undefined,
    send(run, { device, message, inReplyTo }) {
      const team = teamOf(run);
      if (!team) throw new Refusal("no-team", "this workspace is in no team's project. Leave device out.");
      const asked = letterTo(run, inReplyTo);
      // A call that names its sender needs no confirm, so that name must never be looked up and lead to another.
      const sender = run.context.kind === "ally" && policy.isSender(run, device) ? run.context.subject : null;
      const to = findContact(teams.contactsIn(team), sender ?? (device || (asked?.device ?? "")));
      if (run.context.kind === "ally") {
        // Whatever it writes to its sender is a reply, and a run that reads a reply writes to no device: no loop.
        const target = asked && policy.isSender(run, asked.id) ? asked.id : to.device;
        const replied = policy.isSender(run, to.device) ? policy.reply(run, target, message) : undefined;
        if (replied) return replied;
        if (!letters.ofRun(run.id).some(isQuestion))
          throw new Refusal("no-reply-owed", "this run only reads an answer. Call tower_done.");
      }
      if (inReplyTo && (asked?.device !== to.device || !isQuestion(asked))) {
        throw new Refusal("no-reply-owed", `${inReplyTo} is no question from ${to.name}. Leave inReplyTo out.`);
      }
      const { id } = letters.send(to, message, { asker: run.context.desk, answers: asked ? [asked.id] : [] });
      return `Queued ${id} for teammate ${to.name}.${asked ? "" : " Its answer starts a run of its own: do not wait."}`;
    },
    list(run) {
      const shown = run.context.workspace === null ? teams.list() : [teamOf(run)].filter((team) => team !== undefined);
      return shown.flatMap((team) =>
        overview
          .team(team)
          .members.filter(({ self }) => !self)
          .map(
            (member) =>
              `teammate ${JSON.stringify(member.name)} (device ${member.device}) of ${JSON.stringify(team.names.team)}: ${presenceWords(member)}${member.box?.mayDispatch ? "; it takes work by tower_dispatch" : ""}`,
          ),
      );
    },
  };
}
