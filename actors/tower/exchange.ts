import type { Sender } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import type { MemoryEntry } from "../../machines/tower/memory.ts";
import type { Core } from "../core.ts";
import { type Draft, senderOf } from "../mail/mail.ts";
import { findActor } from "../presence/directory.ts";
import type { Actor } from "../runtime/actor.ts";
import { groupOf } from "../runtime/registry.ts";
import { debtsBefore } from "./desk-runs.ts";
import type { Head } from "./head.ts";
import type { Debt } from "./ledger.ts";
import type { Memory } from "./memory.ts";
import type { Desk, Peers, Run } from "./ports.ts";
import type { Runs } from "./runs.ts";
import type { Towers } from "./towers.ts";

export interface Letter {
  message: string;
  workspace?: string | string[] | undefined;
  device?: string | undefined;
  head?: boolean | undefined;
  inReplyTo?: string | undefined;
  reply?: boolean | undefined;
}

export interface Answer {
  tower: string;
  to: string;
  /** The ids of the messages that it answers. */
  answers: string[];
  text: string;
  basis: MemoryEntry | null;
}

interface Parts {
  towers: Towers;
  runs: Runs;
  head: Head;
  memory: Memory;
}

/** Words that code did not write can neither close a header nor open another. */
const inHeader = (words: string): string => JSON.stringify(words.replaceAll(/[[\]]/g, ""));

const namesOf = (actors: readonly Actor[]): string => actors.map(({ about }) => JSON.stringify(about.name)).join(", ");

/** What runs send. Code writes each header, and puts the boss's words or a peer's mark beside the text. */
export class Exchange {
  readonly #core: Core;
  readonly #parts: Parts;
  readonly #listeners: ((answer: Answer) => void)[] = [];
  #peers: Peers | undefined;

  constructor(core: Core, parts: Parts) {
    this.#core = core;
    this.#parts = parts;
  }

  connect(peers: Peers): void {
    this.#peers = peers;
  }

  peersOf(run: Run): string[] {
    return this.#peers?.list(run) ?? [];
  }

  /** Sees each answer of a tower to an agent that waited for one, inside the transaction. */
  onReply(listener: (answer: Answer) => void): void {
    this.#listeners.push(listener);
  }

  /** `tower_reply`. Returns the outcome in words. */
  reply(run: Run, to: string, text: string, basisId?: string): string {
    const { towers, runs, memory } = this.#parts;
    const desk = this.#deskOf(run);
    this.#core.mail.checkSize(text);
    const handled = runs.policyOf(run).reply?.(run, to, text);
    if (handled !== undefined) return handled;
    const basis = basisId ? memory.list(desk.id).find(({ id }) => id === basisId) : null;
    if (basis === undefined || (basis && run.context.kind === "ally"))
      throw new Refusal("unknown-memory", `${basisId} is not in your memory. Leave basis out, or see tower_memory.`);
    const debts = this.#debtsOf(run);
    const byId = debts.filter(({ id }) => id === to);
    const named = byId.length > 0 ? byId : debts.filter(({ creditor }) => [creditor.id, creditor.name].includes(to));
    if (named.length > 0) return this.#pay(run, named, text, basis);
    if (this.#peers?.knows(run, to)) return this.#peers.send(run, { message: text, inReplyTo: to });
    const sender = this.#core.mail.read(to)?.from;
    if (/^(the )?boss$/i.test(to) || sender?.role === "boss") {
      const { peer } = run.context;
      towers.conversations.say(desk, peer ? `(at the request of teammate ${peer}) ${text}` : text);
      towers.tell(desk.id, { type: "sent", to: "the boss", kind: "reply" });
      return "The boss will see it.";
    }
    const receiver = findActor(this.#core.runtime.actors, sender?.id ?? to, desk);
    const owed = debts.filter(({ creditor }) => creditor.id === receiver.id);
    if (owed.length > 0) return this.#pay(run, owed, text, basis);
    if (receiver.id === desk.id) throw new Refusal("own-name", `${to} is you. Leave a note with tower_done instead.`);
    if (towers.desk(receiver.id)) return this.#post(run, receiver, { kind: "message", text });
    const note = [basis && basisNote(basis), "if this needs a report, give it with call_tower"];
    return this.#handTo(run, receiver, { kind: "message", text, note: note.filter(Boolean).join("; ") });
  }

  /** `tower_send`. Returns the outcome in words. */
  send(run: Run, letter: Letter): string {
    const { message, device, inReplyTo } = letter;
    this.#core.mail.checkSize(message);
    if (device || (inReplyTo && this.#peers?.knows(run, inReplyTo))) {
      if (!this.#peers) throw new Refusal("no-link", "this computer is in no team. Leave device out.");
      if (run.context.workspace === null || letter.head)
        throw new Refusal("usage", "only a workspace's tower writes to a teammate, and to nobody else in that call.");
      return this.#peers.send(run, { device, message, inReplyTo });
    }
    const debts = this.#debtsOf(run);
    if (inReplyTo) {
      const answered = debts.filter(({ id }) => id === inReplyTo);
      if (answered.length > 0) return this.#pay(run, answered, message, null);
      const sender = this.#core.mail.read(inReplyTo)?.from.id;
      const receivers = sender ? [findActor(this.#core.runtime.actors, sender)] : this.#receivers(run, letter);
      const draft = { kind: "reply", text: message, note: `in reply to ${inHeader(inReplyTo)}` };
      return receivers.map((receiver) => this.#post(run, receiver, draft)).join("\n");
    }
    const receivers = this.#receivers(run, letter);
    // All or none, so that a model which tries again tells nobody twice.
    return this.#core.runtime.transaction.atomically(
      () =>
        receivers
          .map((receiver) => {
            const owed = debts.filter(({ creditor }) => creditor.id === receiver.id);
            if (owed.length > 0 && letter.reply !== true) return this.#pay(run, owed, message, null);
            return this.#ask(run, receiver, letter, `to ${namesOf(receivers)}`);
          })
          .join("\n"),
      { keepRefused: false },
    );
  }

  /** Gives a main that a run has opened its request. The run may have ended since. */
  handOver(runId: string, main: string, text: string, { sender }: { sender?: string } = {}): void {
    const run = this.#parts.runs.get(runId);
    if (!run) return;
    this.#expect(run, main, true);
    const asker = sender && `it says that ${inHeader(sender)} asked for this`;
    const note = [asker, "report the outcome with call_tower, why milestone"].filter(Boolean).join("; ");
    this.#core.mail.post({ from: this.#senderOf(run), to: main, kind: "task", wakes: true, text, note });
  }

  /** The boss's words go along, the main's milestones wake the tower, and the head's answer may wait for them. */
  #expect({ context: { desk: tower, peer, boss } }: Run, main: string, opened: boolean): void {
    const { ledger, inbox, conversations } = this.#parts.towers;
    const instructions = ledger.debtsOf(tower).filter(({ id, creditor, waitsFor }) => {
      const event = inbox.get(id);
      return !peer && creditor.role === "head" && (event ? event.possiblyHandled : waitsFor.length === 0);
    });
    ledger.await({ tower, main, opened, peer }, instructions);
    for (const { from, kind, text, note } of conversations.quotes(boss, main)) {
      this.#core.mail.post({ from, to: main, kind, wakes: false, text, note });
    }
  }

  #deskOf({ context }: Run): Desk {
    return this.#parts.towers.desk(context.desk) as Desk;
  }

  #senderOf(run: Run): Sender {
    const { peer } = run.context;
    return { ...senderOf(this.#deskOf(run)), ...(peer && { peer }) };
  }

  /** An ally run answers for nothing that the tower itself owes. */
  #debtsOf(run: Run): Debt[] {
    return run.context.kind === "ally" ? [] : debtsBefore(this.#parts.towers, run);
  }

  /** The head opens a tower where there is none. Other towers reach such a workspace through its mains. */
  #receivers(run: Run, { workspace = [], head }: Letter): Actor[] {
    const { towers } = this.#parts;
    const { actors } = this.#core.runtime;
    const receivers = [...new Set([workspace].flat().map((name) => towers.workspaceNamed(name)))].flatMap(
      (place): Actor[] => {
        const mains = actors.group(groupOf.workspace(place)).filter(({ about }) => about.position === "main");
        return towers.find(place) || run.context.workspace === null || mains.length === 0
          ? [towers.open(place)]
          : mains;
      },
    );
    const theHead = head ? towers.head() : null;
    if (theHead === undefined) throw new Refusal("no-head", `there is no head tower yet. Use tower_reply to "boss".`);
    if (theHead) receivers.push(theHead);
    const others = receivers.filter(({ id }) => id !== run.context.desk);
    if (others.length > 0) return others;
    const cause = receivers.length > 0 ? "that is you" : "it names no receiver";
    throw new Refusal("usage", `${cause}. Give workspace, head, device, or the inReplyTo of an open message.`);
  }

  #ask(run: Run, receiver: Actor, { message: text, reply = true }: Letter, listed: string): string {
    const { towers, head } = this.#parts;
    const { desk, deskName, workspace, boss } = run.context;
    const other = towers.desk(receiver.id);
    if (!other) {
      const note = `${listed}, since your workspace has no tower; answer with boss_send to ${JSON.stringify(deskName)}`;
      return this.#handTo(run, receiver, { kind: "message", text, note });
    }
    // The head passes on what it is told to the boss: it owes nobody, and has authority only from the boss.
    const isTower = other.context.workspace !== null;
    const owes = reply && isTower;
    const crossed = owes && towers.ledger.debtsOf(desk).find(({ creditor }) => creditor.id === other.id);
    const warning = crossed && `each of you now waits for the other's reply (${crossed.id} is still open)`;
    const note = [listed, workspace === null && boss.length === 0 && "on its own account", warning];
    const kind = workspace === null ? "instruction" : "message";
    const draft = { from: this.#senderOf(run), to: other.id, kind, wakes: true, text };
    const { id } = towers.deliver(
      { ...draft, note: note.filter(Boolean).join("; ") },
      { reply: owes, boss: isTower ? boss : [], limited: true },
    );
    if (workspace === null && owes) head.track(run, other, id, text);
    towers.tell(desk, { type: "sent", to: other.context.name, kind });
    return `Queued ${id} for ${other.context.name}.${warning ? ` Careful: ${warning}. Answer that first.` : ""}`;
  }

  #handTo(run: Run, agent: Actor, draft: Pick<Draft, "kind" | "text" | "note">): string {
    return this.#core.runtime.transaction.atomically(
      () => {
        if (this.#core.runtime.actors.of(sessionChart, agent.id)) this.#expect(run, agent.id, false);
        return this.#post(run, agent, draft);
      },
      { keepRefused: false },
    );
  }

  #post(run: Run, { id: to, about }: Actor, draft: Pick<Draft, "kind" | "text" | "note">): string {
    const { id } = this.#core.mail.send({ ...draft, from: this.#senderOf(run), to, wakes: true });
    this.#parts.towers.tell(run.context.desk, { type: "sent", to: about.name, kind: draft.kind });
    return `Queued ${id} for ${about.name}.`;
  }

  /** A reply is never refused, and owes none itself: so a run can always end, and two towers cannot loop. */
  #pay(run: Run, debts: readonly Debt[], text: string, basis: MemoryEntry | null): string {
    const { towers, head } = this.#parts;
    const tower = run.context.desk;
    const outcomes = [...Map.groupBy(debts, ({ creditor }) => creditor.id ?? "")].map(([to, own]) => {
      const answers = own.map(({ id }) => id);
      const name = own[0]?.creditor.name ?? to;
      const note = [`in reply to ${answers.join(", ")}`, basis && basisNote(basis)].filter(Boolean).join("; ");
      const draft = { from: this.#senderOf(run), to, kind: "reply", wakes: true, text, note };
      for (const id of answers) towers.ledger.clear(id);
      const isHeld = answers.map((id) => head.answered(id, draft)).includes(true);
      if (!isHeld && this.#core.runtime.actors.get(to)) this.#core.mail.post(draft);
      towers.tell(tower, { type: "sent", to: name, kind: "reply" });
      for (const listener of this.#listeners) listener({ tower, to, answers, text, basis });
      return `Answered ${name} (${answers.join(", ")}).`;
    });
    return outcomes.join("\n");
  }
}

const basisNote = ({ id, kind, text }: MemoryEntry): string =>
  `decided by the boss's standing ${kind} ${id}: ${inHeader(text)}`;
