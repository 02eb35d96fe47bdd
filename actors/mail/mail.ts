import { type Envelope, type Message, type MessageState, type Sender, theNet } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { bounded } from "../bounded.ts";
import type { Presence } from "../presence/presence.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Timer } from "../runtime/timers.ts";
import { Courier } from "./courier.ts";

export type Draft = Omit<Message, "id" | "at" | "state">;

type Body = Pick<Message, "text" | "note">;

export interface MailLimits {
  messageBytes: number;
  inbox: number;
}

const keptForHours = 24;
const envelopesKept = 20_000;
/** Agents' own words expire with a receiver that stays away. Tasks and results wait for it for good. */
const expiringKinds = new Set(["message", "broadcast"]);

export function senderOf({ id, about }: Actor): Sender {
  return { role: about.position ?? "net", id, name: about.name };
}

/** Durable inboxes. A message is queued, then delivered, or failed with its sender told. */
export class Mail {
  readonly #runtime: Runtime;
  readonly #limits: MailLimits;
  /** Queued envelopes, scoped by receiver. Their texts lie apart, so that listing an inbox stays cheap. */
  readonly #inboxes: Collection<Envelope>;
  readonly #bodies: Collection<Body>;
  /** How many queued messages still need a broadcast's one text. */
  readonly #readers: Collection<number>;
  readonly #settled: Collection<Envelope>;
  readonly #expiry: Timer<string>;
  readonly #courier: Courier;
  readonly #listeners: ((envelope: Envelope) => void)[] = [];
  readonly #bossListeners: ((receiver: string, lost: Message[]) => void)[] = [];
  readonly #selfServed = new Set<string>();
  /** The teammate at whose request an agent works. All that it sends is marked so. */
  peerOf = (_agent: string): string | null => null;

  constructor(runtime: Runtime, presence: Presence, limits: MailLimits) {
    this.#runtime = runtime;
    this.#limits = limits;
    this.#inboxes = runtime.collection("inbox");
    this.#bodies = runtime.collection("message-body");
    this.#readers = runtime.collection("message-readers");
    this.#settled = bounded(runtime.collection("settled-message"), envelopesKept);
    this.#expiry = runtime.timers.topic("mail-expiry", (id) => this.#fail(id, this.#expiring(id)));
    this.#courier = new Courier(
      presence,
      {
        queued: (id) => (this.#isPushed(id) ? this.inbox(id).map((envelope) => envelope.id) : []),
        read: (id) => this.read(id),
      },
      runtime.transaction,
    );
    runtime.onAnyStep(({ before, actor }) => {
      if (actor.ended && before && !before.ended) this.#receiverEnded(actor);
      else if (!actor.ended && before?.ended) this.#expiry.clear(actor.id);
    });
  }

  /** From an agent or the boss: the limits apply, and the receiver must be there. */
  send(draft: Draft): Envelope {
    const { about, ended } = this.#runtime.actors.get(draft.to) ?? {};
    if (!about?.position || about.position === "train")
      throw new Refusal("no-inbox", `${about?.name} takes no messages.`);
    if (ended) {
      const remedy =
        about.position === "subagent"
          ? `Its launcher continues it with subagent_resume, the boss with: sb actor send ${draft.to} resume`
          : "Send to another agent.";
      throw new Refusal("receiver-ended", `${about.name} has ended. ${remedy}`);
    }
    this.checkSize(draft.text);
    if (this.#isFull(draft.to)) {
      const cause = `the inbox of ${about.name} is full (limits.inbox is ${this.#limits.inbox})`;
      throw new Refusal("inbox-full", `${cause}. Try again when it has read some.`);
    }
    return this.post(draft);
  }

  /** Stores the text once, however many get it. Those whose inbox is full get nothing. */
  broadcast(
    receivers: Actor[],
    { from, text, note }: Pick<Draft, "from" | "text" | "note">,
  ): { reached: Actor[]; full: Actor[] } {
    this.checkSize(text);
    const { reached = [], full = [] } = Object.groupBy(receivers, ({ id }) => (this.#isFull(id) ? "full" : "reached"));
    if (reached.length === 0) return { reached, full };
    const [body, sender] = [newId("b"), this.#marked(from)];
    this.#bodies.put(body, { text, note });
    this.#readers.put(body, reached.length);
    const common = { from: sender, kind: "broadcast", wakes: false, body, at: this.#runtime.clock.now() };
    for (const { id: to } of reached) this.#queue({ ...common, to, id: newId("m"), state: "queued" }, { text, note });
    return { reached, full };
  }

  checkSize(text: string): void {
    if (Buffer.byteLength(text) <= this.#limits.messageBytes) return;
    const cause = `the text is over limits.messageBytes (${this.#limits.messageBytes})`;
    throw new Refusal("message-too-large", `${cause}. Put it in a file and send the path.`);
  }

  /** From code. A result or a notice is never refused, since nobody could send it again. */
  post({ text, note, ...draft }: Draft): Envelope {
    const from = this.#marked(draft.from);
    const envelope: Envelope = { ...draft, from, id: newId("m"), at: this.#runtime.clock.now(), state: "queued" };
    this.#bodies.put(envelope.id, { text, note });
    this.#queue(envelope, { text, note });
    return envelope;
  }

  notify(to: string, text: string, { wakes = false } = {}): Envelope {
    return this.post({ from: theNet, to, kind: "notice", wakes, text });
  }

  /** Messages to this chart's actors are not pushed. Its subject reads the inbox, and settles them itself. */
  serveYourself(chart: { name: string }): void {
    this.#selfServed.add(chart.name);
  }

  /** Sees each message as it is queued and as it is settled, inside the transaction. */
  onChange(listener: (envelope: Envelope) => void): void {
    this.#listeners.push(listener);
  }

  /** The boss and operators have no inbox. This hears of their messages that expired, with their receiver's name. */
  onBossUnheard(listener: (receiver: string, lost: Message[]) => void): void {
    this.#bossListeners.push(listener);
  }

  inbox(id: string): Envelope[] {
    return this.#inboxes.list(id);
  }

  /** A message that is still queued. */
  read(id: string): Message | undefined {
    const envelope = this.#inboxes.get(id);
    const body = envelope && this.#bodies.get(envelope.body ?? id);
    return envelope && body && { ...envelope, ...body };
  }

  /** The newest envelopes in any state, oldest first. */
  recent(limit: number): Envelope[] {
    const envelopes = [...this.#settled.latest(limit), ...this.#inboxes.latest(limit)];
    return envelopes.sort((a, b) => a.at - b.at).slice(-limit);
  }

  /** Takes messages out of `to`'s inbox. Ids that are not in it are ignored. */
  settle(to: string, ids: readonly string[], state: Exclude<MessageState, "queued">): void {
    for (const id of ids) {
      const queued = this.#inboxes.get(id);
      if (queued?.to !== to) continue;
      const envelope = { ...queued, state };
      this.#inboxes.delete(id);
      this.#release(queued);
      this.#settled.put(id, envelope);
      this.#runtime.transaction.afterCommit(() => this.#courier.confirmed(to, id));
      for (const listener of this.#listeners) listener(envelope);
    }
  }

  /** Fails all that waits for receivers which the net has forgotten. */
  failUnaddressed(): void {
    for (const [to, unread] of Map.groupBy(this.#inboxes.list(), (envelope) => envelope.to)) {
      if (!this.#runtime.actors.get(to)) this.#fail(to, unread);
    }
  }

  #isFull(id: string): boolean {
    return this.#inboxes.count(id) >= this.#limits.inbox;
  }

  #marked(from: Sender): Sender {
    const peer = from.peer ?? (from.id && this.peerOf(from.id));
    return peer ? { ...from, peer } : from;
  }

  #queue(envelope: Envelope, body: Body): void {
    this.#inboxes.put(envelope.id, envelope, envelope.to);
    if (this.#isPushed(envelope.to))
      this.#runtime.transaction.afterCommit(() => this.#courier.add({ ...envelope, ...body }));
    for (const listener of this.#listeners) listener(envelope);
  }

  #release({ id, body }: Envelope): void {
    const readers = body ? (this.#readers.get(body) ?? 1) - 1 : 0;
    if (body && readers > 0) this.#readers.put(body, readers);
    else if (body) this.#readers.delete(body);
    if (readers === 0) this.#bodies.delete(body ?? id);
  }

  #isPushed(id: string): boolean {
    return !this.#selfServed.has(this.#runtime.actors.get(id)?.chart.name ?? "");
  }

  #receiverEnded({ id, about }: Actor): void {
    const unread = this.#expiring(id);
    if (unread.length === 0) return;
    this.#expiry.set(id, keptForHours * 3_600_000, id);
    this.#tellSenders(
      unread,
      `${about.name} ended before it read`,
      `It gets them if it resumes within ${keptForHours} h.`,
    );
  }

  #fail(to: string, unread: Envelope[]): void {
    const name = this.#runtime.actors.get(to)?.about.name ?? to;
    const fromPeople = unread.filter(({ from, kind }) => (from.role === "boss" || from.operates) && kind === "message");
    const lost = fromPeople.flatMap(({ id }) => this.read(id) ?? []);
    const ids = unread.map(({ id }) => id);
    this.settle(to, ids, "failed");
    this.#expiry.clear(to);
    this.#tellSenders(unread, `${name} never read`, "Their delivery has failed.");
    if (lost.length > 0) for (const listener of this.#bossListeners) listener(name, lost);
  }

  #expiring(id: string): Envelope[] {
    return this.inbox(id).filter(({ kind }) => expiringKinds.has(kind));
  }

  #tellSenders(envelopes: Envelope[], cause: string, outcome: string): void {
    const direct = envelopes.filter(({ kind }) => kind === "message");
    for (const [sender, own] of Map.groupBy(direct, ({ from }) => from.id)) {
      if (!sender || !this.#runtime.actors.get(sender)) continue;
      this.notify(sender, `${cause} your messages ${own.map(({ id }) => id).join(", ")}. ${outcome}`);
    }
  }
}
