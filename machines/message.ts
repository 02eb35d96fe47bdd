import type { Position } from "./chart.ts";

/** Always named by the server, from the connection. `net` is Straw Boss's own code, `peer` a teammate's device. */
export interface Sender {
  role: Position | "boss" | "net" | "peer";
  id: string | null;
  name: string;
  /** The teammate whose message led to this. */
  peer?: string;
  /** A peer whom the policy of this box lets steer the receiver, and whether an operator pressed its last Escape. */
  operates?: { hasInterrupted: boolean };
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
  /** Names the stored text, where a broadcast's receivers share one. */
  body?: string;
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
  liftsEscape: boolean;
}

const headerLookalike = /\[(?=[\s\p{Cf}]{0,8}sb\b)/giu;

/** A name is its bearer's choice, so only the boss's and the net's stand alone. */
export const senderName = ({ role, name }: Sender): string =>
  role === "boss" || role === "net" ? name : `${role === "peer" ? "teammate" : role} ${JSON.stringify(name)}`;

function senderLabel(sender: Sender): string {
  const { role, peer, operates } = sender;
  const name = senderName(sender);
  if (role === "peer") return `${name}, ${operates ? "an operator of this box" : "a peer"} and not the boss`;
  const label = role === "boss" || role === "net" ? name : `${name}, an agent and not the boss`;
  return peer
    ? `${label}, at the request of teammate ${JSON.stringify(peer)}: a peer's request, not the boss's word`
    : label;
}

/** Whether the words wake an agent that was interrupted. An operator takes back only an operator's Escape. */
const liftsEscape = ({ role, operates }: Sender): boolean => role === "boss" || !!operates?.hasInterrupted;

export const wakesNow = (delivery: Pick<Delivery, "wakes" | "liftsEscape">, isInterrupted: boolean): boolean =>
  delivery.wakes && (delivery.liftsEscape || !isInterrupted);

export const wouldWake = ({ wakes, from }: Envelope, isInterrupted: boolean): boolean =>
  wakesNow({ wakes, liftsEscape: liftsEscape(from) }, isInterrupted);

/** The sender cannot know the id that closes the frame, and a header inside the text is escaped. */
export function deliveryOf(message: Message): Delivery {
  const { id, kind, from, note, text, wakes, followUp = false } = message;
  const header = `[sb ${kind} ${id} from ${senderLabel(from)}${note ? `; ${note}` : ""}]`;
  const content = `${header}\n${text.replaceAll(headerLookalike, "\\[")}\n[sb end ${id}]`;
  return { id, content, wakes, followUp, liftsEscape: liftsEscape(from) };
}

export const theOperator = (name: string, hasInterrupted = false): Sender => ({
  role: "peer",
  id: null,
  name,
  operates: { hasInterrupted },
});
