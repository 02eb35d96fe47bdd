import { viewOf } from "../../actors/runtime/actor.ts";
import type { InboxEvent } from "../../actors/tower/desk-inbox.ts";
import type { Desk } from "../../actors/tower/ports.ts";
import { cut } from "../../machines/cut.ts";
import { oneLine } from "../../machines/one-line.ts";
import type { DeskView, QueuedEvent } from "../../machines/tower/views.ts";
import type { TowerServices } from "./services.ts";

const shown = { events: 50, lines: 30, runs: 20, characters: 8000 };

const clipped = (text: string): string => cut(text, shown.characters, "…");

function stateOf({ parked, run, wakes }: InboxEvent): QueuedEvent["state"] {
  if (parked) return "parked";
  return run ? "running" : wakes ? "waiting" : "quiet";
}

export function deskViewOf({ towers, runs, memory, head }: TowerServices, desk: Desk): DeskView {
  const { inbox, ledger, conversations, records } = towers;
  const run = runs.get(desk.context.run ?? undefined);
  const isHead = desk.context.workspace === null;
  const queue = inbox
    .of(desk.id)
    .slice(0, shown.events)
    .flatMap((event) => {
      const message = inbox.message(event);
      if (!message) return [];
      const { id, at, kind, from, text } = message;
      return { id, at, kind, from, gist: oneLine(text, 200), state: stateOf(event) };
    });
  const questions = [
    ...ledger.debtsOf(desk.id).map(({ creditor, gist }) => `owes ${creditor.name} a reply: ${gist}`),
    ...(isHead ? [] : ledger.owedTo(desk.id)).map(
      ({ debtor, gist }) => `waits for ${towers.desk(debtor)?.context.name}: ${gist}`,
    ),
    ...memory
      .withProposals(desk.id)
      .filter(({ state }) => state === "proposed")
      .map(({ id, text }) => `asks you to run sb memory confirm ${id}: ${text}`),
  ];
  return {
    desk: viewOf(desk),
    run: run ? viewOf(run) : null,
    queue,
    questions: questions.slice(0, shown.events),
    conversation: conversations.lines(desk, shown.lines).map((line) => ({ ...line, text: clipped(line.text) })),
    runs: records.runs.latest(desk.id, shown.runs),
    instructions: (isHead ? head.views() : []).map(({ text, boss, answer, ...instruction }) => ({
      ...instruction,
      text: clipped(text),
      boss: boss.map(clipped),
      answer: answer && clipped(answer),
    })),
  };
}
