import type * as z from "zod";
import type { Letters } from "../../actors/link/letters.ts";
import type { Teammates } from "../../actors/link/teammates.ts";
import { trustWords } from "../../machines/link/trust.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { OutputOf } from "../protocol/command.ts";
import type { linkCommands, requestableActs } from "../protocol/commands/link.ts";
import type { Device } from "./device.ts";
import { findContact, findTeam } from "./find.ts";
import type { Invites } from "./invites.ts";
import type { Overview } from "./overview.ts";
import type { Team } from "./team.ts";
import type { Teams } from "./teams.ts";

export type ActName = (typeof requestableActs)[number];
type Declared<Name extends ActName> = (typeof linkCommands)[`link.${Name}`];

/** An act whose names are resolved, so that what the boss approves is what is done. */
export interface Plan<Input, Output> {
  /** The same act by ids alone. */
  input: Input;
  words: string;
  /** `asker` is the agent that requested it, or null for the boss. */
  perform(asker: string | null): Output | Promise<Output>;
}

export type Acts = {
  [Name in ActName]: (
    input: z.output<Declared<Name>["input"]>,
  ) => Plan<z.output<Declared<Name>["input"]>, OutputOf<Declared<Name>>>;
};

interface ActParts {
  device: Device;
  teams: Teams;
  invites: Invites;
  teammates: Teammates;
  letters: Letters;
  overview: Overview;
}

/** What the boss does directly, and an agent may ask for. */
export function linkActs({ device: self, teams, invites, teammates, letters, overview }: ActParts): Acts {
  const teamOf = (who: string | undefined): Team => findTeam(teams.list(), who);
  const label = ({ name, device }: { name: string; device: string }): string => `${name} (${device})`;
  const memberOf = (team: Team, who: string): { name: string; device: string } =>
    findContact(
      [...team.roster.members.keys()].map((device) => teams.contact(team, device)),
      who,
    );

  return {
    invite(input) {
      const team = teamOf(input.team);
      return {
        input: { team: team.id, box: input.box },
        words: `Make an invite to ${team.names.team}.`,
        perform: () => invites.make(team, input.box ?? null),
      };
    },
    trust({ level, ...input }) {
      const contact = findContact(teams.all(), input.device);
      const { device } = contact;
      return {
        input: { device, level },
        words: `Trust ${label(contact)} at ${level}: ${trustWords[level]}.`,
        perform() {
          teammates.trust(device, level);
          return { device, level };
        },
      };
    },
    role({ role, ...input }) {
      const team = teamOf(input.team);
      const member = memberOf(team, input.device);
      const { device } = member;
      return {
        input: { team: team.id, device, role },
        words: `Make ${label(member)} ${role === "admin" ? "an admin" : "a member"} of ${team.names.team}.`,
        perform: () => teams.manage(team, { type: "role", device, role }).then(() => overview.team(team)),
      };
    },
    remove(input) {
      const team = teamOf(input.team);
      const member = memberOf(team, input.device);
      const { device } = member;
      if (device === self.identity.id) throw new Refusal("own-name", "that is this computer. Use: sb link leave");
      return {
        input: { team: team.id, device },
        words: `Remove ${label(member)} from ${team.names.team}, and rotate its key.`,
        perform: () => teams.manage(team, { type: "remove", device }).then(() => overview.team(team)),
      };
    },
    rotate(input) {
      const team = teamOf(input.team);
      return {
        input: { team: team.id },
        words: `Give ${team.names.team} a new key.`,
        perform: () => teams.manage(team, { type: "rotate" }).then(() => overview.team(team)),
      };
    },
    leave({ force = false, ...input }) {
      const team = teamOf(input.team);
      return {
        input: { team: team.id, force },
        words: `Leave ${team.names.team}${force ? ", without telling the others" : ""}. Coming back takes a new invite.`,
        perform: async () => ({ team: team.id, told: await teams.leave(team, force) }),
      };
    },
    send({ message, ...input }) {
      const contacts = input.team ? teams.contactsIn(teamOf(input.team)) : teams.all();
      const contact = findContact(contacts, input.device);
      if (contacts.filter(({ device }) => device === contact.device).length > 1) {
        throw new Refusal("ambiguous-name", `you share several teams with ${contact.name}. Name one with --team.`);
      }
      return {
        input: { team: contact.team, device: contact.device, message },
        words: `Send this to the tower of ${label(contact)}:\n${message}`,
        perform(asker) {
          const { id, state } = letters.send(contact, message, { asker });
          return { id, state };
        },
      };
    },
  };
}
