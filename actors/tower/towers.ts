import { workspaceName, workspacesNamed } from "../../machines/hosts/workspace.ts";
import { type Envelope, type Message, type Sender, senderName, theNet } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { Refusal } from "../../machines/refusal.ts";
import { type DeskChart, headChart, headKey, towerChart, towerKey } from "../../machines/tower/chart.ts";
import { callReasons, type DeskEvent, type MessageFacts } from "../../machines/tower/types.ts";
import { listed } from "../../machines/words.ts";
import type { Core } from "../core.ts";
import type { Draft } from "../mail/mail.ts";
import { freeName } from "../presence/free-name.ts";
import { newId } from "../runtime/new-id.ts";
import { Conversations } from "./conversations.ts";
import { DeskInbox } from "./desk-inbox.ts";
import { Ledger } from "./ledger.ts";
import type { Desk, TowerSettings } from "./ports.ts";
import { digestLineLength, Records } from "./records.ts";

export const deskCharts = [towerChart, headChart] as const;

/** What goes with a message to a desk. */
export interface Enclosures {
  /** Its sender waits for an answer. */
  reply?: boolean | undefined;
  boss?: readonly string[];
  claims?: MessageFacts["claims"];
  about?: string;
  /** From an agent or the boss, so the mail's limits apply. */
  limited?: boolean;
}

/** Agents' words stand in quotes, so that a line cannot pass for another's. */
function digestLine(sender: Sender, text: string): string {
  const { role, peer } = sender;
  if (role === "net") return text;
  const who = `${senderName(sender)}${peer && role !== "peer" ? `, at the request of teammate ${peer}` : ""}`;
  return `${who}: ${JSON.stringify(oneLine(text, digestLineLength))}`;
}

/** Towers and the head as addresses: they open, take messages, and keep records. */
export class Towers {
  readonly inbox: DeskInbox;
  readonly records: Records;
  readonly ledger: Ledger;
  readonly conversations: Conversations;
  readonly #core: Core;
  readonly #everyMilestone: boolean;
  /** Those of the message that `deliver` is posting. Any other that reaches a desk has none. */
  #enclosures: Enclosures = {};
  readonly #listeners: ((message: Message) => void)[] = [];

  constructor(core: Core, { towerRuns }: TowerSettings) {
    const { runtime, mail } = core;
    this.#core = core;
    this.#everyMilestone = towerRuns.everyMilestone;
    this.inbox = new DeskInbox(runtime, mail);
    this.records = new Records(runtime);
    this.ledger = new Ledger(runtime);
    this.conversations = new Conversations(core);
    mail.onChange((envelope) => {
      const desk = envelope.state === "queued" && this.desk(envelope.to);
      if (desk) this.#arrived(desk, envelope);
    });
    for (const chart of deskCharts) {
      mail.serveYourself(chart);
      runtime.onEffect(chart, "message.wake", ({ id }) => this.#keepForRun(id));
      runtime.onEffect(chart, "message.record", ({ id }) => this.#moveToDigest(id));
    }
    runtime.onEffect(towerChart, "alarm.ring", (_, { id }) => {
      this.deliver({ from: theNet, to: id, kind: "alarm", wakes: true, text: "You asked to be woken now." });
    });
  }

  desk(id: string | null | undefined): Desk | undefined {
    const { actors } = this.#core.runtime;
    return actors.of(towerChart, id) ?? actors.of(headChart, id);
  }

  /** The workspace's tower, open or closed. */
  known(workspace: string): Desk | undefined {
    return this.#holder(towerKey(workspace));
  }

  /** The workspace's tower, if it has an open one. */
  find(workspace: string): Desk | undefined {
    const tower = this.known(workspace);
    return tower?.ended ? undefined : tower;
  }

  open(workspace: string): Desk {
    const { runtime } = this.#core;
    const known = this.known(workspace);
    if (known) return known.ended ? this.ask(known, { type: "open" }) : known;
    const id = newId("t");
    const wanted = `tower-${oneLine(workspaceName(workspace), 48).replaceAll(/[^\p{L}\p{N}._]+/gu, "-")}`;
    return runtime.create(towerChart, id, { workspace, name: freeName(runtime.actors, wanted.replace(/-+$/, ""), id) });
  }

  head(): Desk | undefined {
    return this.#holder(headKey);
  }

  openHead(): Desk {
    const { runtime } = this.#core;
    const id = newId("h");
    return (
      this.head() ?? runtime.create(headChart, id, { workspace: null, name: freeName(runtime.actors, "head", id) })
    );
  }

  /** A line for the next run's brief. It wakes no model, and opens no tower. */
  note(workspace: string, kind: string, line: string): void {
    const tower = this.find(workspace);
    if (tower) this.records.record(tower.id, kind, line);
  }

  /** An event that needs judgement. It opens the tower if need be. */
  wake(
    workspace: string,
    text: string,
    {
      from = theNet,
      kind = "notice",
      reply,
      peer,
    }: { from?: Sender; kind?: string; reply?: boolean; peer?: string } = {},
  ): Envelope {
    const to = this.open(workspace).id;
    return this.deliver({ from: peer ? { ...from, peer } : from, to, kind, wakes: true, text }, { reply });
  }

  deliver(draft: Draft, enclosures: Enclosures = {}): Envelope {
    const { mail } = this.#core;
    const note = [draft.note, enclosures.reply && "it waits for your reply"].filter(Boolean).join("; ");
    const noted = { ...draft, ...(note && { note }) };
    this.#enclosures = enclosures;
    try {
      return enclosures.limited ? mail.send(noted) : mail.post(noted);
    } finally {
      this.#enclosures = {};
    }
  }

  /** Sees each message that reaches a desk, with its text, inside the transaction. */
  onDelivery(listener: (message: Message) => void): void {
    this.#listeners.push(listener);
  }

  ask(desk: Desk, event: DeskEvent): Desk {
    return this.#core.runtime.ask(desk.chart as DeskChart, desk.id, event);
  }

  tell(desk: string, event: DeskEvent): void {
    this.#core.runtime.tellAny(desk, event);
  }

  /** Every workspace that has a living agent or tower. */
  workspaces(): string[] {
    const all = this.#core.runtime.actors.all().filter(({ about }) => about.position);
    return [...new Set(all.flatMap(({ about }) => about.workspace ?? []))];
  }

  /** The workspace meant by its id, its name, its folder, or its tower's id or name. */
  workspaceNamed(name: string): string {
    const known = this.workspaces();
    const exact = known.includes(name) ? name : this.desk(name)?.context.workspace;
    if (exact) return exact;
    const fitting = workspacesNamed(known, name, (workspace) => this.find(workspace)?.context.name);
    const [found, ...others] = fitting;
    if (found && others.length === 0) return found;
    if (found)
      throw new Refusal("ambiguous-name", `several workspaces are called ${name}. Use one of: ${fitting.join(", ")}.`);
    const names = listed(
      known.map((workspace) => `"${workspaceName(workspace)}"`),
      30,
    );
    throw new Refusal("unknown-workspace", `no workspace is called ${name}. Known: ${names || "none yet"}.`);
  }

  #holder(key: string): Desk | undefined {
    return this.desk(this.#core.runtime.actors.holder(key)?.id);
  }

  #arrived(desk: Desk, { id, from, kind, wakes }: Envelope): void {
    const { reply, boss = [], claims = "unknown", about = from.id } = this.#enclosures;
    this.#enclosures = {};
    const message = this.#core.mail.read(id);
    if (!message) return;
    for (const listener of this.#listeners) listener(message);
    const { length } = message.text;
    const awaited = from.id ? this.ledger.awaited(desk.id, from.id) : undefined;
    const fromBoss = from.role === "boss" && wakes;
    const peer = from.peer ?? (from.role === "peer" ? from.name : (awaited?.peer ?? null));
    const fresh = { wakes: false, run: null, failures: 0, possiblyHandled: false, parked: false };
    this.inbox.put({ id, desk: desk.id, length, fromBoss, boss: fromBoss ? [id] : boss, peer, about, ...fresh });
    if (fromBoss) this.conversations.heard(desk, message);
    if (reply) this.ledger.owe({ id, debtor: desk.id, creditor: from, gist: oneLine(message.text), waitsFor: [] });
    const isCall = callReasons.some((reason) => reason === kind);
    const fitsDigest =
      desk.chart === towerChart && from.role !== "boss" && (isCall || length <= digestLineLength - 100);
    if (desk.ended) this.tell(desk.id, { type: "open" });
    const needsRun = wakes || !(fitsDigest || this.inbox.canWait(desk.id, length));
    const facts = {
      wakes: needsRun,
      awaited: Boolean(awaited),
      claims,
      everyMilestone: this.#everyMilestone,
      fitsDigest,
    };
    this.tell(desk.id, { type: "message", id, kind, from: from.name, facts });
  }

  #keepForRun(id: string): void {
    const event = this.inbox.get(id);
    if (!event) return;
    this.inbox.put({ ...event, wakes: true });
    const awaited = event.about && this.ledger.awaited(event.desk, event.about);
    // A question on the way is not the report.
    if (awaited && !awaited.opened && this.inbox.message(event)?.kind === "milestone")
      this.ledger.stopAwaiting(awaited.tower, awaited.main);
  }

  #moveToDigest(id: string): void {
    const event = this.inbox.get(id);
    const message = event && this.inbox.message(event);
    if (!event || !message) return;
    this.records.record(event.desk, message.kind, digestLine(message.from, message.text));
    this.inbox.remove([event], "delivered");
  }
}
