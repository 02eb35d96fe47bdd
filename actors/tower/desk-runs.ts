import { type Message, theNet } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { dueGroup } from "../../machines/tower/chart.ts";
import { deskPrompts } from "../../machines/tower/prompts.ts";
import { runChart } from "../../machines/tower/run-chart.ts";
import { maxSelfWakes } from "../../machines/tower/types.ts";
import type { Core } from "../core.ts";
import { senderOf } from "../mail/mail.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import { takesEvents } from "../runtime/restart-policy.ts";
import { type Briefing, debtLine } from "./briefing.ts";
import type { InboxEvent } from "./desk-inbox.ts";
import type { Head } from "./head.ts";
import type { Debt } from "./ledger.ts";
import type { Desk, Run, RunPolicy } from "./ports.ts";
import type { Mark } from "./records.ts";
import { type Candidate, leanArgs, type Room, type Runs } from "./runs.ts";
import type { Spare } from "./spare.ts";
import { deskCharts, type Towers } from "./towers.ts";

const handledNote = "possibly handled: a run that read it ended early, so check before you act again";

/** The debts that a run has before it: those of its own events, and those that earlier runs left open. */
export function debtsBefore({ inbox, ledger }: Towers, { id, context }: Run): Debt[] {
  return ledger.debtsOf(context.desk).filter((debt) => {
    const event = inbox.get(debt.id);
    return !event || event.run === id;
  });
}

interface Parts {
  towers: Towers;
  runs: Runs;
  spare: Spare;
  briefing: Briefing;
  head: Head;
}

/** A desk's own runs, one at a time: event runs and conversations with the boss. */
export class DeskRuns implements RunPolicy {
  readonly #core: Core;
  readonly #parts: Parts;
  /** By run: how far the records went when it was briefed. They count as seen only if it ends well. */
  readonly #briefedUpTo: Collection<{ reader: string; mark: Mark }>;

  constructor(core: Core, parts: Parts) {
    const { runtime } = core;
    const { towers, runs } = parts;
    this.#core = core;
    this.#parts = parts;
    this.#briefedUpTo = runtime.collection("run-mark");
    runs.addSource(() => runtime.actors.group(dueGroup).flatMap((desk) => this.#candidate(desk as Desk)));
    for (const chart of deskCharts) {
      runtime.onEffect(chart, "run.request", () => runs.schedule());
      runtime.onEffect(chart, "run.stop", (_, { context: { run } }) => {
        if (run) runtime.tell(runChart, run, { type: "interrupt" });
      });
      runtime.onEffect(chart, "parked.return", (_, { id }) => {
        for (const event of towers.inbox.parked(id)) towers.inbox.put({ ...event, parked: false, failures: 0 });
      });
      runtime.onEffect(chart, "parked.drop", (_, desk) => this.#dropParked(desk));
      runtime.onStep(chart, ({ before, actor }) => {
        if (actor.ended && !before?.ended) this.#failStranded(actor, "it was closed");
      });
      runtime.onRecovery(chart, (desk) => this.#catchUp(desk));
    }
    runtime.onStep(runChart, ({ before, actor }) => {
      const run = actor.ended && !before?.ended && runs.get(actor.id);
      if (!run || towers.desk(run.context.desk)?.context.run !== run.id) return;
      this.#answerByNote(run);
      const facts = { eventsWait: towers.inbox.next(run.context.desk) !== undefined };
      towers.tell(run.context.desk, { type: "runEnded", outcome: run.context.outcome ?? "failed", facts });
    });
  }

  prompt({ context: { workspace, kind } }: Run): string {
    return deskPrompts[workspace === null ? "head" : kind === "event" ? "event" : "conversation"];
  }

  begin(run: Run): Message[] {
    const { towers, briefing, head } = this.#parts;
    const { inbox, ledger, records, conversations } = towers;
    const desk = this.#deskOf(run);
    const [first] = inbox.takenBy(desk.id, run.id).filter(({ wakes }) => wakes);
    // What arrived while its pi started shares the run. Not the boss's words, since the run cites those.
    if (first && !first.fromBoss) this.#take(inbox.batchFor(first), run.id);
    const events = inbox.takenBy(desk.id, run.id);
    for (const event of events) {
      inbox.put({ ...event, possiblyHandled: true });
      if (event.wakes && event.about) ledger.heardOf(desk.id, event.about);
      head.received(event.id);
    }
    const quotes = first?.fromBoss ? [] : conversations.quotes(run.context.boss, desk.id);
    const messages = [...quotes, ...events.flatMap((event) => this.#messageOf(event))];
    if (desk.context.workspace === null) return messages;
    const reader = run.context.kind === "event" ? "event" : `conversation-${desk.context.conversation}`;
    this.#briefedUpTo.put(run.id, { reader, mark: records.mark(desk.id) });
    const text = briefing.brief(desk, reader, events, debtsBefore(towers, run));
    const at = this.#core.runtime.clock.now();
    return [
      { id: run.id, at, from: theNet, to: desk.id, kind: "brief", wakes: true, state: "queued", text },
      ...messages,
    ];
  }

  /** The head's instruction can stay open while something will wake the tower for it: a main's report, or its alarm. */
  owed(run: Run, wakeAfter: number | null): string[] {
    const { active, context } = this.#deskOf(run);
    const mayWake = context.selfWakes < maxSelfWakes;
    const alarmWillRing = active.has("open.alarm.set") || (wakeAfter !== null && mayWake);
    return debtsBefore(this.#parts.towers, run).flatMap((debt) => {
      if (debt.creditor.role !== "head") return debtLine(debt);
      if (debt.waitsFor.length > 0 || alarmWillRing) return [];
      return `${debtLine(debt)} (or hand it to a main${mayWake ? ", or set wakeAfter" : ""})`;
    });
  }

  said(run: Run, text: string): void {
    if (run.context.kind === "conversation") this.#parts.towers.conversations.say(this.#deskOf(run), text);
  }

  settle(run: Run, note: string | null, wakeAfter: number | null): void {
    const { towers } = this.#parts;
    const { inbox, records } = towers;
    const { kind, peer, transcript, reason } = run.context;
    const outcome = run.context.outcome ?? "failed";
    const desk = this.#deskOf(run);
    const events = inbox.takenBy(desk.id, run.id);
    const briefed = this.#briefedUpTo.get(run.id);
    const words = [reason, note && (reason ? oneLine(note, 300) : note)].filter(Boolean).join(": ");
    this.#briefedUpTo.delete(run.id);
    const at = this.#core.runtime.clock.now();
    records.runs.add(desk.id, { id: run.id, at, kind, outcome, note: words || null, peer, transcript });
    if (outcome !== "done" && outcome !== "idled") {
      this.#park(desk, inbox.giveBack(events, outcome), words);
      return;
    }
    inbox.remove(events, "delivered");
    if (briefed) records.markSeen(desk.id, briefed.reader, briefed.mark);
    if (note) records.leaveNote(desk.id, note, peer);
    towers.tell(desk.id, { type: "done", wakeAfter });
  }

  /** Only at the run's end, since its last words come after its `tower_done`. The head may answer in a later run. */
  #answerByNote(run: Run): void {
    const { records, conversations } = this.#parts.towers;
    const { kind, workspace, outcome, boss, desk } = run.context;
    const asked = boss.at(-1);
    if (!asked || kind !== "conversation" || workspace === null || (outcome !== "done" && outcome !== "idled")) return;
    const record = records.runs.latest(desk, 1).find(({ id }) => id === run.id);
    conversations.handled(this.#deskOf(run), asked, record?.note ?? null);
  }

  #deskOf({ context }: Run): Desk {
    return this.#parts.towers.desk(context.desk) as Desk;
  }

  #messageOf(event: InboxEvent): Message[] {
    const message = this.#parts.towers.inbox.message(event);
    if (!message || !event.possiblyHandled) return message ? [message] : [];
    return [{ ...message, note: [message.note, handledNote].filter(Boolean).join("; ") }];
  }

  #candidate(desk: Desk): Candidate[] {
    const first = this.#parts.towers.inbox.next(desk.id);
    if (!first || !takesEvents(desk.supervision) || this.#parts.runs.isHeld(desk.id)) return [];
    const isForBoss = first.boss.length > 0 || desk.context.workspace === null;
    return [{ rank: isForBoss ? 0 : 1, since: desk.since, admit: (room) => this.#admit(desk, first, room) }];
  }

  #admit(desk: Desk, first: InboxEvent, room: Room): void {
    const { runtime, launcher } = this.#core;
    const { towers, runs, spare } = this.#parts;
    const warm = spare.for(desk);
    const id = warm?.id ?? newId("r");
    const events = towers.inbox.batchFor(first);
    const isConversation = first.fromBoss || desk.context.workspace === null;
    const assignment = runs.assignment(id, desk, {
      kind: isConversation ? "conversation" : "event",
      boss: [...new Set(events.flatMap(({ boss }) => boss))],
      peer: first.peer,
      ...(isConversation && {
        transcript: launcher.transcriptPath(desk.id, `conversation-${desk.context.conversation}`),
      }),
    });
    towers.ask(desk, { type: "admit", run: id, transcript: assignment.transcript, facts: room });
    this.#take(events, id);
    if (!warm) runtime.create(runChart, id, { model: runs.modelOf(desk), args: leanArgs, fit: null });
    runtime.ask(runChart, id, { type: "assign", assignment });
    if (!warm) runtime.ask(runChart, id, { type: "admit", facts: room });
  }

  /** A run that ended while its desk was crashed did not know of the events that waited for the desk. */
  #catchUp({ id: desk, active }: Desk): void {
    const { towers, runs } = this.#parts;
    const event = active.has("open.work.idle") && towers.inbox.next(desk);
    const message = event && towers.inbox.message(event);
    if (message) {
      const facts = {
        wakes: true,
        awaited: false,
        claims: "unknown",
        everyMilestone: false,
        fitsDigest: false,
      } as const;
      towers.tell(desk, { type: "message", id: message.id, kind: message.kind, from: message.from.name, facts });
    }
    runs.schedule();
  }

  #take(events: readonly InboxEvent[], run: string): void {
    for (const event of events) this.#parts.towers.inbox.put({ ...event, run });
  }

  #park(desk: Desk, parked: readonly InboxEvent[], reason: string): void {
    if (parked.length === 0) return;
    const { towers, head } = this.#parts;
    towers.tell(desk.id, { type: "park", count: parked.length, reason });
    for (const { id, fromBoss } of parked) {
      const news = `${desk.context.name} could not handle your message ${id}: ${reason}. It is parked for the boss.`;
      const creditor = towers.ledger.debt(id)?.creditor;
      if (fromBoss) towers.conversations.say(desk, `${news} To retry: sb actor send ${desk.context.name} redeliver`);
      else if (creditor?.role === "head") head.failed(id, news);
      else if (creditor?.id) {
        // Whoever is woken by this could ask again, and so on. From the tower, it counts towards their loop breaker.
        const wakes = creditor.role !== "tower";
        this.#core.mail.post({
          from: wakes ? senderOf(desk) : theNet,
          to: creditor.id,
          kind: "notice",
          wakes,
          text: news,
        });
      }
    }
  }

  #dropParked(desk: Desk): void {
    const { id, context } = desk;
    const { inbox, ledger } = this.#parts.towers;
    const parked = inbox.parked(id);
    for (const event of parked) {
      const sender = inbox.message(event)?.from;
      ledger.clear(event.id);
      if (event.about && !ledger.awaited(id, event.about)) ledger.heardOf(id, event.about);
      if (sender?.id && sender.role !== "peer")
        this.#core.mail.notify(sender.id, `The boss dropped your message ${event.id} to ${context.name}.`);
    }
    inbox.remove(parked, "failed");
    this.#failStranded(desk, "the boss dropped what it waited for");
  }

  /** An answer to the head may have been left open for a report or an alarm that will now never wake the tower. */
  #failStranded({ id, context, active }: Desk, cause: string): void {
    const { inbox, ledger } = this.#parts.towers;
    if (active.has("open.alarm.set") || inbox.of(id).some(({ wakes }) => wakes)) return;
    for (const debt of ledger.debtsOf(id)) {
      if (debt.waitsFor.length > 0 || inbox.get(debt.id)) continue;
      ledger.clear(debt.id);
      this.#parts.head.failed(debt.id, `${context.name} cannot answer ${debt.id}: ${cause}.`);
    }
  }
}
