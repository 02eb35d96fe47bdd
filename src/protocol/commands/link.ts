import * as z from "zod";
import { type Trust, trustLevels } from "../../../machines/link/trust.ts";
import {
  type ConfirmView,
  type InviteView,
  type JoinRequest,
  type LetterState,
  type LetterView,
  type LinkView,
  type TeamView,
  teamRoles,
} from "../../../machines/link/views.ts";
import { bossOnly, type CommandTable, returns, sessions } from "../command.ts";
import { nameField, noInput, textField, whoField } from "../fields.ts";

const team = whoField.describe("A team's id or name");
const device = whoField.describe("A device's id or name");
const dir = z.string().min(1).max(4096).describe("The project's folder on this computer");
const relays = z
  .string()
  .max(1000)
  .describe("The relay's origin, such as https://relay.example.org, or several with commas between");
const deviceName = nameField.optional().describe("What teammates call this computer (its host name)");
const answering = z.strictObject({ id: whoField.optional(), verdict: z.enum(["allow", "deny"]).optional() });

/** Those that need a token or an invite are missing on purpose: neither may pass through a model. */
export const requestableActs = ["invite", "trust", "role", "remove", "rotate", "leave", "send"] as const;

export const linkCommands = {
  link: {
    ...bossOnly,
    help: "Show this computer's id and its teams",
    input: noInput,
    output: returns<LinkView>(),
    repeatable: true,
    cli: { words: "link" },
  },
  "link.watch": {
    ...bossOnly,
    help: "Stream the teams with their members and boards: now, and after each change",
    input: noInput,
    output: returns<null>(),
    stream: returns<LinkView>(),
    repeatable: true,
    waits: true,
  },
  "link.on": {
    ...bossOnly,
    help: "Make this computer's keys, if it has none, and print its id",
    input: z.strictObject({ name: deviceName }),
    output: returns<LinkView>(),
    repeatable: true,
    cli: { words: "link on" },
  },
  "link.create": {
    ...bossOnly,
    help: "Create a team for a project folder, on a relay",
    input: z.strictObject({
      relay: relays,
      dir: dir.optional(),
      token: z.string().trim().max(200).optional().describe("A one-time token, from straw-relay token"),
      name: nameField.optional().describe("The team's name (the folder's)"),
    }),
    output: returns<{ team: string }>(),
    cli: { words: "link create", positional: ["relay", "dir"], local: "always" },
  },
  "link.invite": {
    ...bossOnly,
    help: "Make an invite that works once, within 10 minutes",
    input: z.strictObject({
      team: team.optional(),
      box: z
        .string()
        .trim()
        .toLowerCase()
        .regex(/^[0-9a-f]{32}$/, "must be the whole device id, as sb link on prints it there")
        .optional()
        .describe("Pin it to this device id. That device then needs no safety words"),
    }),
    output: returns<InviteView>(),
    cli: { words: "link invite", positional: ["team"] },
  },
  "link.invite.show": {
    ...bossOnly,
    help: "Show the newest open invite again",
    input: z.strictObject({ team: team.optional() }),
    output: returns<InviteView>(),
    repeatable: true,
    cli: { words: "link invite show", positional: ["team"] },
  },
  "link.invite.cancel": {
    ...bossOnly,
    help: "End the open invites, and the joins that wait on them",
    input: z.strictObject({ team: team.optional() }),
    output: returns<{ cancelled: number }>(),
    cli: { words: "link invite cancel", positional: ["team"] },
  },
  "link.join": {
    ...bossOnly,
    help: "Ask to join a team, and print the safety words to tell the inviter",
    input: z.strictObject({
      invite: z.string().trim().max(4096).optional().describe("The invite, or @ and a file that holds it"),
      dir: dir.optional(),
    }),
    output: returns<{ words: string; team: string; pinned: boolean }>(),
    cli: { words: "link join", positional: ["invite", "dir"], local: "always" },
  },
  "link.requests": {
    ...bossOnly,
    help: "List the devices that wait to join, each with its choices of safety words",
    input: noInput,
    output: returns<JoinRequest[]>(),
    repeatable: true,
    cli: { words: "link requests" },
  },
  "link.approve": {
    ...bossOnly,
    help: "Let a device in, by the words that its owner told you. Wrong words end the invite",
    input: z.strictObject({ id: whoField, words: textField.max(200) }),
    output: returns<TeamView>(),
    cli: { words: "link approve", positional: ["id", "words..."] },
  },
  "link.trust": {
    ...bossOnly,
    help: "Set how far this computer trusts a device",
    input: z.strictObject({ device, level: z.enum(trustLevels) }),
    output: returns<{ device: string; level: Trust }>(),
    cli: { words: "link trust", positional: ["device", "level"] },
  },
  "link.role": {
    ...bossOnly,
    help: "Make a device an admin or a member",
    input: z.strictObject({ team, device, role: z.enum(teamRoles) }),
    output: returns<TeamView>(),
    cli: { words: "link role", positional: ["team", "device", "role"] },
  },
  "link.remove": {
    ...bossOnly,
    help: "Remove a device from a team, and rotate the team's key",
    input: z.strictObject({ team, device }),
    output: returns<TeamView>(),
    cli: { words: "link remove", positional: ["team", "device"] },
  },
  "link.rotate": {
    ...bossOnly,
    help: "Give a team a new key",
    input: z.strictObject({ team }),
    output: returns<TeamView>(),
    cli: { words: "link rotate", positional: ["team"] },
  },
  "link.relays": {
    ...bossOnly,
    help: "Change the addresses at which a team's devices reach its relay",
    input: z.strictObject({
      team,
      relays,
      here: z.boolean().optional().describe("Only on this computer, as when none of its addresses answers"),
    }),
    output: returns<TeamView>(),
    cli: { words: "link relays", positional: ["team", "relays..."] },
  },
  "link.leave": {
    ...bossOnly,
    help: "Leave a team",
    input: z.strictObject({
      team,
      force: z.boolean().optional().describe("Forget it here at once, without telling the others"),
    }),
    output: returns<{ team: string; told: boolean }>(),
    cli: { words: "link leave", positional: ["team"] },
  },
  "link.send": {
    ...bossOnly,
    help: "Send a message to a teammate's tower",
    input: z.strictObject({
      device,
      message: textField,
      team: team.optional().describe("Which team, where you share several with it"),
    }),
    output: returns<{ id: string; state: LetterState }>(),
    cli: { words: "link send", positional: ["device", "message..."] },
  },
  "link.messages": {
    ...bossOnly,
    help: "Print the latest messages to and from teammates, and how far each got",
    input: z.strictObject({ limit: z.int().min(1).max(2000).default(20).describe("How many") }),
    output: returns<LetterView[]>(),
    repeatable: true,
    cli: { words: "link messages", short: { limit: "n" } },
  },
  "link.follow": {
    ...bossOnly,
    help: "Print the latest messages to and from teammates, then each as it is sent, arrives or moves on",
    input: z.strictObject({ limit: z.int().min(0).max(2000).default(200).describe("How many earlier ones") }),
    output: returns<null>(),
    stream: returns<LetterView>(),
    repeatable: true,
    waits: true,
    cli: { words: "link follow", short: { limit: "n" }, ownTerminal: true },
  },
  "link.wait": {
    ...bossOnly,
    help: "Wait for the answer to a message, and print it",
    input: z.strictObject({ id: whoField }),
    output: returns<LetterView>(),
    repeatable: true,
    waits: true,
    cli: { words: "link wait", positional: ["id"] },
  },
  "link.confirm": {
    ...bossOnly,
    help: "List the open confirms and agents' requests, or allow or deny one",
    input: answering,
    output: returns<ConfirmView[]>(),
    cli: { words: "link confirm", positional: ["id", "verdict"] },
  },
  "link.answer": {
    ...bossOnly,
    help: "List the confirms that teammates' computers forwarded here, or allow or deny one",
    input: answering,
    output: returns<ConfirmView[]>(),
    cli: { words: "link answer", positional: ["id", "verdict"] },
  },
  "link.request": {
    help: "Ask the boss to approve a link action",
    input: z.strictObject({
      action: z.enum(requestableActs),
      team: whoField.optional(),
      device: whoField.optional(),
      level: z.string().max(20).optional(),
      role: z.string().max(20).optional(),
      message: z.string().optional(),
      reason: textField.max(2000),
    }),
    callers: sessions,
    output: returns<{ id: string }>(),
    tool: { name: "link_request", description: "Ask the boss to approve a team action." },
  },
} satisfies CommandTable;
