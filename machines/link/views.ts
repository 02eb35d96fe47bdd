import type { BoxView } from "../box/views.ts";
import type { BoardLine } from "../claims/board-line.ts";
import type { Trust } from "./trust.ts";

export const teamRoles = ["admin", "member"] as const;
export type TeamRole = (typeof teamRoles)[number];

/** One main, as its computer shares it. All of it is a teammate's text. */
type SharedLine = Pick<BoardLine, "name" | "duty" | "state" | "now" | "items" | "done" | "total" | "updatedAt">;

/** One workspace of a teammate. `folder` is relative to the team's project, so `.` is the project itself. */
export interface SharedBase {
  folder: string;
  /** The state of its tower, or null if it has none. */
  tower: string | null;
  lines: SharedLine[];
}

export interface MemberView {
  device: string;
  name: string;
  role: TeamRole;
  /** This computer. */
  self: boolean;
  online: boolean;
  /** How far this computer trusts it. Null for itself. */
  trust: Trust | null;
  /** Empty while it is offline. */
  bases: SharedBase[];
  /** Null unless it is a box, and online. */
  box: BoxView | null;
}

/** A device that used one of this computer's invites, and waits for the safety words to be picked. */
export interface JoinRequest {
  id: string;
  team: string;
  device: string;
  /** As the joiner gave it: only the words prove who it is. */
  name: string;
  choices: string[];
  expiresAt: number;
}

export interface TeamView {
  id: string;
  /** The id of its chart's actor. */
  actor: string;
  name: string;
  folder: string;
  /** Its addresses, with commas between. */
  relay: string;
  /** The one that this computer is connected to. */
  relayInUse: string | null;
  state: "founding" | "joining" | "online" | "offline" | "leaving";
  role: TeamRole | null;
  epoch: number;
  /** While joining: the safety words to tell the inviter. */
  words: string | null;
  members: MemberView[];
  joins: JoinRequest[];
  /** When each open invite of this computer expires. */
  invites: number[];
  /** What the relay did wrong, or refused, since the boss last dismissed them. */
  alarms: string[];
}

export interface LinkView {
  /** This computer's id. */
  device: string;
  name: string;
  teams: TeamView[];
  /** Teams that removed or refused this computer. `actor.send` with `dismiss` clears one. */
  notices: { actor: string; text: string }[];
}

export interface InviteView {
  invite: string;
  team: string;
  expiresAt: number;
  /** The only device that it lets in, without safety words. */
  pinned: string | null;
  /** The invite as a QR code in block characters, light on dark. */
  qr: string;
}

/** `received` is on the teammate's disk, and `delivered` is in a run of its tower. */
export type LetterState = "queued" | "received" | "delivered" | "answered" | "failed";

/** A message between two computers, as one of them knows it. */
export interface LetterView {
  id: string;
  at: number;
  direction: "out" | "in";
  team: string;
  device: string;
  /** The other computer's name. */
  name: string;
  text: string;
  inReplyTo: string | null;
  state: LetterState;
  /** Why it failed, or why it waits. */
  reason: string | null;
}

/** `call`: an ally run here. `forwarded`: a run that our message started elsewhere. `request`: a `link_request`. */
export type ConfirmKind = "call" | "forwarded" | "request";

export interface ConfirmView {
  id: string;
  kind: ConfirmKind;
  /** The teammate or the agent. */
  from: string;
  /** What is asked, with all of its arguments. */
  text: string;
  expiresAt: number;
}
