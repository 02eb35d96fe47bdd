import { viewOf } from "../../actors/runtime/actor.ts";
import { edited, emptyLine, type Key, keysOf, type Line } from "../../machines/operate/line.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import type { QueueItem } from "../../machines/queue/item.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { TranscriptChange } from "../protocol/commands/transcript.ts";
import { streamedText } from "../protocol/streamed-text.ts";
import type { Net } from "../server/net.ts";
import { entryRows, lastRows, lineRows, sceneRows } from "./screen.ts";
import type { Secrets } from "./secrets.ts";

const longestLine = 64 * 1024;
const linesRemembered = 50;
const queuedShown = 5;

/** A screen, as its difference from the one before, so that a key costs a few bytes. */
export interface ScreenChange {
  kept: number;
  added: string;
}

export interface TerminalPorts {
  secrets: Secrets;
  /** Puts a command to the session's chart, then runs it. */
  act(command: string, input: object, text: string | null): Promise<unknown>;
}

/**
 * One operator's terminal for one agent, with or without a pane. The box draws it from the transcript and owns the line,
 * so keys edit a text and nothing else. Enter makes that text one request, which is judged as a whole.
 */
export class Terminal {
  readonly #net: Net;
  readonly #agent: string;
  readonly #ports: TerminalPorts;
  readonly #screens = new Set<(sceneChanged: boolean) => void>();
  /** This session's own lines, and the one that was being typed before the first was recalled. */
  #history: string[] = [""];
  #recalled = 0;
  #line: Line = emptyLine;
  #notice = "";
  /** The question that stood there when the line was begun. */
  #begunUnder: string | undefined;

  constructor(net: Net, agent: string, ports: TerminalPorts) {
    this.#net = net;
    this.#agent = agent;
    this.#ports = ports;
  }

  /** Returns what takes the agent's transcript, from which the screen is drawn until the signal aborts. */
  show(send: (change: ScreenChange) => void, signal: AbortSignal): (change: TranscriptChange) => void {
    let [past, streaming, scene, shown] = ["", "", "", ""];
    const draw = (sceneChanged: boolean): void => {
      if (sceneChanged) scene = this.#scene(past, streaming);
      const text = `${scene}\n${this.#ports.secrets.hide(lineRows(this.#line, this.#notice))}`;
      if (text === shown) return;
      let kept = 0;
      while (kept < shown.length && text[kept] === shown[kept]) kept++;
      // Half a surrogate pair would not survive the way.
      if ((text.codePointAt(kept - 1) ?? 0) > 0xffff) kept--;
      shown = text;
      send({ kept, added: text.slice(kept) });
    };
    const stop = this.#net.core.runtime.transaction.onCommit(({ actors }) => {
      if (actors.some(({ id, chart }) => id === this.#agent || chart === itemChart)) draw(true);
    });
    this.#screens.add(draw);
    signal.addEventListener("abort", () => {
      stop();
      this.#screens.delete(draw);
    });
    return (change) => {
      streaming = streamedText(streaming, change);
      if (change.type !== "streaming")
        past = lastRows((change.type === "page" ? "" : past) + change.entries.map(entryRows).join(""));
      draw(true);
    };
  }

  /** A refusal shows under the line, and the keys behind it are dropped. */
  async type(bytes: string): Promise<void> {
    this.#notice = "";
    try {
      for (const key of keysOf(bytes)) {
        if (key.does === "submit") await this.#submit();
        else if (key.does === "interrupt") await this.#ports.act("actor.stop", { who: this.#agent }, null);
        else this.#edit(key);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#notice = error.message;
    }
    this.redraw(false);
  }

  redraw(sceneChanged: boolean): void {
    for (const draw of this.#screens) draw(sceneChanged);
  }

  get #text(): string {
    return this.#line.before + this.#line.after;
  }

  #edit(key: Key): void {
    if (key.does === "nothing") throw new Refusal("no-key", "that key does nothing here.");
    if (key.does === "insert" && this.#text.length + key.text.length > longestLine)
      throw new Refusal("too-long", `a line holds ${longestLine} characters. Send this one first.`);
    if (this.#text === "") this.#begunUnder = this.#question()?.id;
    if (key.does === "older" || key.does === "newer") this.#recall(key.does === "older" ? 1 : -1);
    else this.#line = edited(this.#line, key);
  }

  #recall(step: number): void {
    const text = this.#history[this.#recalled + step];
    if (text === undefined) return;
    if (this.#recalled === 0) this.#history[0] = this.#text;
    this.#recalled += step;
    this.#line = { before: text, after: "" };
  }

  async #submit(): Promise<void> {
    const [text, question, begunUnder] = [this.#text, this.#question(), this.#begunUnder];
    if (!text.trim()) return;
    this.#begunUnder = question?.id;
    if (question?.id !== begunUnder) {
      const now = question ? "a question came" : "the question went";
      throw new Refusal("stale", `${now} while you typed, so nothing was sent. Enter sends the line as it is.`);
    }
    this.#history = ["", text, ...this.#history.slice(1, linesRemembered)];
    this.#recalled = 0;
    this.#line = emptyLine;
    // Words only: an answer that edits a command would be a shell.
    if (question) await this.#ports.act("queue.answer", { id: question.id, answer: text }, text);
    else await this.#ports.act("send", { to: this.#agent, message: text }, text);
  }

  /** The oldest one that holds the agent up, and that a line can answer. */
  #question(): QueueItem | undefined {
    const { items, listing } = this.#net.queue;
    return items
      .of(this.#agent)
      .filter(({ context: { kind } }) => kind !== "idle" && kind !== "failed")
      .map((item) => listing.view(item))
      .find(({ takes, questions }) => takes.length > 0 && questions.length <= 1);
  }

  #scene(past: string, streaming: string): string {
    const { runtime, mail } = this.#net.core;
    const actor = runtime.actors.get(this.#agent);
    if (!actor) return past;
    const waking = mail.inbox(actor.id).filter(({ wakes }) => wakes);
    const queued = waking.slice(-queuedShown).flatMap(({ id }) => mail.read(id) ?? []);
    const present = this.#ports.secrets.hide({ actor: viewOf(actor), queued, question: this.#question() });
    return sceneRows({ ...present, past, streaming });
  }
}
