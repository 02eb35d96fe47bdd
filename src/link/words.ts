import { roomText } from "../../machines/box/texts.ts";
import type {
  ConfirmView,
  InviteView,
  JoinRequest,
  LetterView,
  LinkView,
  MemberView,
  TeamView,
} from "../../machines/link/views.ts";
import { counted, lasting } from "../../machines/words.ts";
import { table, timeOfDay } from "../server/words.ts";

const indented = (text: string): string => text.replaceAll(/^(?=.)/gm, "  ");

export function presenceWords({ online, bases, box }: MemberView): string {
  if (box) return `a box, ${roomText(box)}`;
  const mains = bases.flatMap(({ lines }) => lines).filter(({ state }) => state !== "ended").length;
  return online ? `online${mains > 0 ? `, ${counted(mains, "main")}` : ""}` : "offline";
}

export function joinWords({ id, name, device, choices }: JoinRequest): string {
  const ask = `${name} (${device}) asks to join. Ask its owner for the safety words, outside Straw Boss:`;
  return [
    ask,
    ...choices.map((words) => `  sb link approve ${id} ${words}`),
    "If none fits: sb link invite cancel",
  ].join("\n");
}

export function teamWords(team: TeamView): string {
  const { id, name, folder, relay, state, epoch, words, members, joins, invites, alarms } = team;
  const rows = members.map((member) => [
    member.name,
    member.device,
    member.role,
    member.self ? `this computer${member.box ? `, ${presenceWords(member)}` : ""}` : presenceWords(member),
    member.trust ? `trust: ${member.trust}` : "",
  ]);
  const relays = relay
    .split(",")
    .map((origin) => (origin === team.relayInUse && origin !== relay ? `${origin} (in use)` : origin));
  const details = [
    `${folder} through ${relays.join(", ")}${epoch > 0 ? `, key ${epoch}` : ""}`,
    words && `Tell the inviter your safety words: ${words}`,
    table(rows),
    ...invites.map((expiresAt) => `An invite is open until ${timeOfDay(expiresAt)}.`),
    ...joins.map(joinWords),
    ...members.flatMap(({ name, box }) => (box?.fault ? `! ${name}: ${box.fault}` : [])),
    ...alarms.map((alarm) => `! ${alarm}`),
  ];
  return `Team ${name} (${id}): ${state}\n${indented(details.filter(Boolean).join("\n"))}`;
}

export function linkWords({ device, name, teams, notices }: LinkView): string {
  const start = "No team yet. Start one with sb link create, or enter one with sb link join.";
  const parts = [...notices.map(({ text }) => `! ${text}`), ...(teams.length > 0 ? teams.map(teamWords) : [start])];
  return [`This computer is ${name} (${device}).`, ...parts].join("\n\n");
}

export function inviteWords({ invite, qr, expiresAt, pinned }: InviteView): string {
  if (pinned)
    return `${invite}\n\nIt lets in only device ${pinned}, until ${timeOfDay(expiresAt)}, and needs no safety words.\nThere, run: sb link join`;
  const terms = `It works once, until ${timeOfDay(expiresAt)}. Pass it on privately, and never through an agent.`;
  return `${qr}\n\n${invite}\n\n${terms}\nYour teammate runs sb link join; then you run sb link requests.`;
}

export function letterWords({ id, at, direction, name, text, inReplyTo, state, reason }: LetterView): string {
  const route = direction === "out" ? `to ${name}` : `from teammate ${name}`;
  const head = `${timeOfDay(at)} ${id} ${route}${inReplyTo ? `, answers ${inReplyTo}` : ""}: ${state}`;
  return `${head}${reason ? ` (${reason})` : ""}\n${indented(text)}`;
}

export const confirmWords = ({ id, text, expiresAt }: ConfirmView): string =>
  `${id}, denied in ${lasting(expiresAt - Date.now())} unless answered\n${indented(text)}`;
