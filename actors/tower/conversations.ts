import { type Message, theBoss } from "../../machines/message.ts";
import type { ConversationLine } from "../../machines/tower/views.ts";
import type { Core } from "../core.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import { BoundedLog } from "./bounded-log.ts";
import type { Desk } from "./ports.ts";

declare module "../../machines/agent.ts" {
  interface Pushes {
    /** For the boss's eyes, in the pi where `/boss tower` or `/boss head` was typed. The model never sees it. */
    answer: string;
  }
}

const wordsKept = 2000;
export const saidNothing = "(It said nothing.)";

export interface BossWords {
  id: string;
  at: number;
  desk: string;
  text: string;
}

/** What the boss and each desk have said to each other. */
export class Conversations {
  readonly #core: Core;
  readonly #lines: BoundedLog<ConversationLine & { conversation: number }>;
  readonly #words: Collection<BossWords>;
  /** By desk: the session in which the boss last spoke to it. */
  readonly #listeners: Collection<string | null>;

  constructor(core: Core) {
    this.#core = core;
    this.#lines = new BoundedLog(core.runtime, "tower-conversation", 100);
    this.#words = core.runtime.collection("boss-words");
    this.#listeners = core.runtime.collection("tower-listener");
  }

  heard(desk: Desk, { id, at, text }: Message): void {
    this.#words.put(id, { id, at, desk: desk.id, text });
    this.#words.trim(wordsKept);
    this.#lines.add(desk.id, { id, at, from: "boss", text, conversation: desk.context.conversation });
  }

  answerIn(desk: Desk, session: string | null): void {
    this.#listeners.put(desk.id, session);
  }

  say(desk: Desk, text: string): void {
    const [at, { conversation }] = [this.#core.runtime.clock.now(), desk.context];
    this.#lines.add(desk.id, { id: newId("m"), at, from: "tower", text, conversation });
    this.#showInPi(desk, text);
  }

  /** A run is done with this message of the boss. If it said nothing, its note stands for the answer. */
  handled(desk: Desk, message: string, note: string | null): void {
    if (this.answersTo(desk, message).length === 0) this.#showInPi(desk, note ?? saidNothing);
  }

  lines({ id, context }: Desk, limit: number): ConversationLine[] {
    return this.#lines
      .latest(id, limit)
      .filter(({ conversation }) => conversation === context.conversation)
      .map(({ id, at, from, text }) => ({ id, at, from, text }));
  }

  /** What the desk has said since this message of the boss. */
  answersTo(desk: Desk, message: string): string[] {
    const lines = this.#lines.latest(desk.id);
    const since = lines.slice(lines.findIndex(({ id }) => id === message) + 1);
    return since.filter(({ from }) => from === "tower").map(({ text }) => text);
  }

  words(id: string): BossWords | undefined {
    return this.#words.get(id);
  }

  /** The boss's own words, to stand beside those of whoever passes them on. */
  quotes(ids: readonly string[], to: string): Message[] {
    return ids.flatMap((id) => {
      const words = this.words(id);
      if (!words) return [];
      const saidTo = JSON.stringify(this.#core.runtime.actors.get(words.desk)?.about.name);
      const note = `said to ${saidTo}, quoted by Straw Boss. Only these words are the boss's`;
      return {
        id,
        at: words.at,
        from: theBoss,
        to,
        kind: "quote",
        wakes: false,
        state: "queued",
        text: words.text,
        note,
      };
    });
  }

  #showInPi({ id, context: { name } }: Desk, text: string): void {
    const { runtime, presence } = this.#core;
    const session = this.#listeners.get(id);
    if (session) runtime.transaction.afterCommit(() => presence.push(session, "answer", `${name}: ${text}`));
  }
}
