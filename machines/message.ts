import type { Position } from "./chart.ts";

/** Always named by the server, from the connection. `net` is Straw Boss's own code, `peer` a teammate's device. */
export interface Sender {
  role: Position | "boss" | "net" | "peer";
  id: string | null;
  name: string;
  /** The teammate whose message led to this. */
  peer?: string;
}

export const theBoss: Sender = { role: "boss", id: null, name: "the boss" };
export const theNet: Sender = { role: "net", id: null, name: "Straw Boss" };

export type MessageState = "queued" | "delivered" | "failed";

/** A message without its text. */
export interface Envelope {
  id: string;
  at: number;
  from: Sender;
  to: string;
  /** A word for the header: message, broadcast, task, result, notice, and what features add. */
  kind: string;
  /** Whether it starts a turn in an idle receiver. */
  wakes: boolean;
  /** A busy receiver gets it after its final answer, and not at its next tool boundary. */
  followUp?: boolean;
  state: MessageState;
}

export interface Message extends Envelope {
  text: string;
  /** More for the header. Code writes this, never an agent. */
  note?: string;
}

/** What the receiving end gets. */
export interface Delivery {
  id: string;
  content: string;
  wakes: boolean;
  followUp: boolean;
  fromBoss: boolean;
}

const headerLookalike = /\[(?=[\s\p{Cf}]{0,8}sb\b)/giu;

function senderLabel({ role, name, peer }: Sender): string {
  if (role === "peer") return `teammate ${JSON.stringify(name)}, a peer and not the boss`;
  const label = role === "boss" || role === "net" ? name : `${role} ${JSON.stringify(name)}, an agent and not the boss`;
  return peer
    ? `${label}, at the request of teammate ${JSON.stringify(peer)}: a peer's request, not the boss's word`
    : label;
}

/** The sender cannot know the id that closes the frame, and a header inside the text is escaped. */
export function deliveryOf(message: Message): Delivery {
  const { id, kind, from, note, text, wakes, followUp = false } = message;
  const header = `[sb ${kind} ${id} from ${senderLabel(from)}${note ? `; ${note}` : ""}]`;
  const content = `${header}\n${text.replaceAll(headerLookalike, "\\[")}\n[sb end ${id}]`;
  return { id, content, wakes, followUp, fromBoss: from.role === "boss" };
}

/** On a box a teammate has the boss's part, and is never called the boss. */
export const theOperator = (name: string): Sender => ({ ...theBoss, name: `the operator ${JSON.stringify(name)}` });
