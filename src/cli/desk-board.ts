import type { Component } from "pi-tui";
import type { DeskView, PastRun } from "../protocol/commands/tower.ts";
import type { TranscriptChange, TranscriptEntry } from "../protocol/commands/transcript.ts";
import { deskState, eventLine, instructionLine } from "../protocol/desk-words.ts";
import { streamedText } from "../protocol/streamed-text.ts";
import { hourAndMinute } from "../protocol/words.ts";
import { entryWords } from "../transcript/entry-words.ts";
import { drawn, fit, paint, plain, wrapped } from "./screen.ts";

const rowsShown = 4;

/** So that no text can pass for a line of the pane's own. */
const indented = (text: string, width: number, indent: string): string[] =>
  wrapped(text, width - indent.length).map((line) => indent + line);

function runLine({ at, outcome, note, peer }: PastRun): string {
  const words = `${hourAndMinute(at)} run ${outcome}${peer ? ` for teammate ${plain(peer)}` : ""}${note ? `: ${plain(note)}` : ""}`;
  return (outcome === "failed" ? paint.red : paint.dim)(words);
}

function section(title: string, rows: string[], tint = (text: string): string => text): string[] {
  const more = rows.length - rowsShown;
  const shown = [...rows.slice(0, rowsShown).map(plain), ...(more > 0 ? [`and ${more} more`] : [])];
  return rows.length > 0 ? [paint.bold(title), ...shown.map((row) => `  ${tint(row)}`)] : [];
}

/** What the standing pane shows of a tower or the head. */
export class DeskBoard {
  view: DeskView | undefined;
  #entries: TranscriptEntry[] = [];
  #streaming = "";
  #history: { width: number; lines: string[] } | undefined;

  /** What waits: parked events, the queue, open questions and instructions. */
  readonly agenda: Component = drawn((width) => this.#agenda(width));
  /** The conversation and past runs in the order of time, then the run that is under way. */
  readonly story: Component = drawn((width) => this.#story(width));

  show(view: DeskView): void {
    if (view.run?.id !== this.view?.run?.id) this.follow({ type: "page", entries: [], before: null });
    this.view = view;
    this.#history = undefined;
  }

  follow(change: TranscriptChange): void {
    this.#streaming = streamedText(this.#streaming, change);
    if (change.type === "streaming") return;
    this.#entries = [...(change.type === "page" ? [] : this.#entries), ...change.entries];
  }

  title(): string {
    return this.view ? `${paint.bold(plain(this.view.desk.name))}  ${deskState(this.view)}` : paint.bold("head");
  }

  #agenda(width: number): string[] {
    if (!this.view) return [];
    const { desk, queue, questions, instructions } = this.view;
    const round = instructions.slice(-rowsShown);
    const isOpen = round.some(({ state }) => state === "waiting" || state === "received");
    return [
      ...(desk.attention ? [...wrapped(desk.attention.text, width), "Ctrl+R delivers again · Ctrl+X drops"] : []).map(
        paint.red,
      ),
      ...section("Queue", queue.map(eventLine)),
      ...section("Open questions", questions, paint.yellow),
      ...section("Instructions", isOpen ? round.map(instructionLine) : []),
    ].map((line) => fit(line, width));
  }

  #story(width: number): string[] {
    if (this.#history?.width !== width) this.#history = { width, lines: this.#past(width) };
    const lines = [...this.#history.lines, ...this.#present(width)];
    return lines.length > 0 ? lines : [fit(paint.dim("Nothing has been said yet. Type below."), width)];
  }

  #past(width: number): string[] {
    const { conversation = [], runs = [], desk } = this.view ?? {};
    const said = conversation.map(({ at, from, text }) => {
      const speaker = from === "boss" ? paint.cyan("you") : paint.green(plain(desk?.name ?? ""));
      return { at, lines: [fit(`${paint.dim(hourAndMinute(at))} ${speaker}`, width), ...indented(text, width, "  ")] };
    });
    const ran = runs
      .filter(({ kind, outcome, note }) => kind !== "conversation" || outcome !== "done" || note)
      .map((run) => ({ at: run.at, lines: [fit(runLine(run), width)] }));
    return [...said, ...ran].sort((a, b) => a.at - b.at).flatMap(({ lines }) => lines);
  }

  #present(width: number): string[] {
    if (!this.view?.run) return [];
    // A conversation's file holds its earlier runs too.
    const since = this.view.runs.at(-1)?.at ?? 0;
    const steps = this.#entries.filter(
      ({ role, at }) => (role === "assistant" || role === "tool") && (at ?? 0) > since,
    );
    return [
      fit(paint.yellow("now"), width),
      ...steps.map(entryWords).flatMap((words) => (words ? indented(words, width, "  ") : [])),
      ...(this.#streaming ? indented(this.#streaming, width, "    ") : []),
    ];
  }
}
