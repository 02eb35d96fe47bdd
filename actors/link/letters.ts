import * as z from "zod";
import {
  isFurther,
  isOpen,
  isQuestion,
  type Letter,
  type Setback,
  setbacks,
  setbackWords,
} from "../../machines/link/letter.ts";
import { mailMs } from "../../machines/link/limits.ts";
import { teammateChart, teammateId } from "../../machines/link/teammate.ts";
import type { LetterState, LetterView } from "../../machines/link/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import { boundOf } from "../bounded.ts";
import type { Core } from "../core.ts";
import type { MailLimits } from "../mail/mail.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Address, Contact, Post } from "./ports.ts";

export const lettersPerRun = 50;
const lettersKept = 2000;
/** Whatever `limits.messageBytes` allows, a letter must fit one envelope. */
const mostBytes = 768 * 1024;

const idField = z.string().regex(/^p-[0-9a-z]{10}$/);
const letterSchema = z.object({ id: idField, text: z.string(), answers: z.array(idField).max(lettersPerRun) });
const newsSchema = z.object({
  ids: z.array(idField),
  state: z.enum(["received", "delivered", "failed"]),
  setback: z.enum(setbacks).nullable(),
});
type News = z.output<typeof newsSchema>;

const waitingScope = (device: string): string => `waiting/${device}`;

/** Messages to and from teammates, and how far each got. An incoming one waits in line, then belongs to a run. */
export class Letters {
  readonly #core: Core;
  readonly #post: Post;
  readonly #limits: MailLimits;
  readonly #mayAsk: (from: Contact) => boolean;
  /** Scoped by their place. */
  readonly #letters: Collection<Letter>;
  readonly #texts: Collection<string>;
  readonly #sendLetter: (to: Address, body: z.output<typeof letterSchema>) => void;
  readonly #sendNews: (to: Address, body: News) => void;
  readonly #listeners = new Set<(letter: Letter) => void>();
  readonly #waitingListeners: ((letter: Letter) => void)[] = [];
  /** Those of this tick's commit. They are read again at once, to be sent and shown, and a read makes two copies. */
  readonly #freshTexts = new Map<string, string>();
  readonly #kept: number;
  #filed = 0;

  constructor(core: Core, post: Post, limits: MailLimits, mayAsk: (from: Contact) => boolean) {
    this.#mayAsk = mayAsk;
    this.#core = core;
    this.#post = post;
    this.#limits = limits;
    this.#letters = core.runtime.collection("link-letter");
    this.#kept = boundOf(this.#letters, lettersKept);
    this.#texts = core.runtime.collection("link-letter-text");
    this.#sendLetter = post.carry({
      name: "letter",
      schema: letterSchema,
      complete: (letter) => ({ ...letter, text: this.textOf(letter) }),
      receive: (from, letter) => this.#receive(from, letter),
      received: ({ id }) => this.#advance(id, "received", null),
      failed: ({ id, answers }, why, to) => {
        this.#advance(id, "failed", why);
        if (why === "expired" && answers.length > 0)
          this.#sendNews(to, { ids: answers, state: "failed", setback: "uncollected" });
      },
    });
    this.#sendNews = post.carry({
      name: "letter-news",
      schema: newsSchema,
      isStillDue: (_, { state }) => state === "failed",
      receive: (from, { ids, state, setback }) => {
        for (const id of ids) if (this.sentTo(from, id)) this.#advance(id, state, setback);
      },
    });
  }

  send(
    to: Contact,
    text: string,
    { asker, answers = [] }: { asker: string | null; answers?: readonly string[] },
  ): Letter {
    this.#core.mail.checkSize(text);
    if (Buffer.byteLength(text) > mostBytes)
      throw new Refusal("message-too-large", "a message to a teammate holds at most 768 KB.");
    if (this.#post.backlog(to) >= this.#limits.inbox) {
      const cause = `${this.#limits.inbox} messages (limits.inbox) already wait for ${to.name}`;
      throw new Refusal("inbox-full", `${cause}. Try again once it has been online.`);
    }
    const letter = this.#file(to, { id: newId("p"), direction: "out", answers, asker, state: "queued" }, text, "");
    this.#sendLetter(to, { id: letter.id, text: "", answers: [...answers] });
    for (const id of answers) this.#mark(id, "answered");
    return letter;
  }

  get(id: string): Letter | undefined {
    return this.#letters.get(id);
  }

  textOf({ id }: Pick<Letter, "id">): string {
    return this.#freshTexts.get(id) ?? this.#texts.get(id) ?? "";
  }

  /** The letter, if this computer sent it to that address. */
  sentTo({ team, device }: Address, id: string): Letter | undefined {
    const letter = this.get(id);
    return letter?.direction === "out" && letter.team === team && letter.device === device ? letter : undefined;
  }

  waiting(device: string): Letter[] {
    return this.#letters.list(waitingScope(device));
  }

  ofRun(run: string): Letter[] {
    return this.#letters.list(run);
  }

  /** Moves incoming letters to a run, back into their line, or out of both. */
  place(letters: readonly Letter[], where: { run: string } | "waiting" | "done"): void {
    for (const { id, device } of letters) {
      const place = where === "done" ? "" : where === "waiting" ? waitingScope(device) : where.run;
      this.#letters.put(id, { ...(this.get(id) as Letter), place }, place);
    }
  }

  /** Records how far incoming letters got, and tells their sender. */
  report(letters: readonly Letter[], state: News["state"], setback: Setback | null = null): void {
    for (const { id } of letters) this.#mark(id, state, setback);
    for (const own of Map.groupBy(letters, ({ team }) => team).values()) {
      this.#sendNews(own[0] as Letter, { ids: own.map(({ id }) => id), state, setback });
    }
  }

  /** Fails the questions that a device has taken, and can answer no more. */
  giveUpOn({ team, device }: Address): void {
    for (const letter of this.#letters.list("")) {
      const isTheirs = letter.direction === "out" && letter.team === team && letter.device === device;
      if (isTheirs && isQuestion(letter) && isFurther("failed", letter.state))
        this.#advance(letter.id, "failed", "parted");
    }
  }

  /** Sees each letter as it is filed and as it moves on, inside the transaction. Returns a function that stops. */
  onChange(listener: (letter: Letter) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Told inside the transaction, when an incoming letter has joined its device's line. */
  onWaiting(listener: (letter: Letter) => void): void {
    this.#waitingListeners.push(listener);
  }

  latest(limit: number): LetterView[] {
    return this.#letters.latest(limit).map((letter) => this.viewOf(letter));
  }

  answerTo(id: string): Letter | undefined {
    return this.#letters.latest(lettersKept).find(({ answers }) => answers.includes(id));
  }

  viewOf(letter: Letter): LetterView {
    const { id, at, direction, team, device, name, answers, state, setback } = letter;
    const reason = setback && setbackWords[setback];
    return {
      id,
      at,
      direction,
      team,
      device,
      name,
      text: this.textOf(letter),
      inReplyTo: answers[0] ?? null,
      state,
      reason,
    };
  }

  #receive(from: Contact, { id, text, answers }: z.output<typeof letterSchema>): void {
    if (this.get(id)) return;
    const questions = answers.flatMap((asked) => this.sentTo(from, asked) ?? []).filter(isOpen);
    const isBarred = answers.length === 0 && !this.#mayAsk(from);
    const setback = isBarred ? "is-box" : this.#objection(from, text, answers.length > questions.length);
    if (setback) {
      // A device that floods this one and confirms nothing must not fill its disk with refusals.
      if (this.#post.backlog(from) < this.#limits.inbox) this.#sendNews(from, { ids: [id], state: "failed", setback });
      return;
    }
    const incoming = { id, direction: "in", answers, state: "received" } as const;
    const askers = questions.map(({ asker }) => asker);
    const isTower = (asker: string | null): boolean =>
      this.#core.runtime.actors.get(asker ?? "")?.about.position === "tower";
    const tower = askers.find(isTower);
    // An answer that a tower must read starts a run at its sender's trust, like a question.
    const needsRun = answers.length === 0 || tower !== undefined;
    const letter = this.#file(
      from,
      { ...incoming, asker: tower ?? null },
      text,
      needsRun ? waitingScope(from.device) : "",
    );
    for (const question of questions) {
      this.#letters.put(question.id, { ...question, replies: question.replies + 1 });
      this.#mark(question.id, "answered");
    }
    if (askers.some((asker) => this.#fallsToBoss(asker))) this.#tellBoss(letter);
    for (const asker of new Set(askers)) {
      if (!asker || asker === tower) continue;
      if (isTower(asker)) {
        // In its inbox, the text would be read by one of its own runs, with all of the tower's rights.
        const reader = this.#core.runtime.actors.get(tower ?? "")?.about.name;
        this.#core.mail.notify(asker, `One answer came for ${answers.join(", ")}, and ${reader} reads it. Ask there.`);
        continue;
      }
      const sender = { role: "peer", id: null, name: from.name } as const;
      this.#core.mail.post({
        from: sender,
        to: asker,
        kind: "reply",
        wakes: false,
        text,
        note: `answers ${answers.join(", ")}`,
      });
    }
    if (needsRun) for (const listener of this.#waitingListeners) listener(letter);
    else this.report([letter], "delivered");
  }

  #objection({ device }: Contact, text: string, answersNothing: boolean): Setback | null {
    if (answersNothing) return "not-asked";
    if (Buffer.byteLength(text) > this.#limits.messageBytes) return "too-large";
    return this.#letters.count(waitingScope(device)) >= this.#limits.inbox ? "inbox-full" : null;
  }

  /** For an outgoing letter. Its asker is told of a failure. */
  #advance(id: string, state: LetterState, setback: Setback | null): void {
    const letter = this.#mark(id, state, setback);
    if (letter?.state !== "failed") return;
    const text = `Your message ${id} to teammate ${JSON.stringify(letter.name)} failed: ${setbackWords[setback ?? "unanswered"]}.`;
    if (letter.asker) this.#core.mail.notify(letter.asker, text, { wakes: isQuestion(letter) });
    if (this.#fallsToBoss(letter.asker)) this.#tellBoss(letter);
  }

  /** The boss approved what an agent sent, so what becomes of it is the boss's news once that agent has ended. */
  #fallsToBoss(asker: string | null): boolean {
    const actor = this.#core.runtime.actors.get(asker ?? "");
    return !actor || (actor.ended && actor.about.position !== "tower");
  }

  #tellBoss({ device }: Letter): void {
    this.#core.runtime.tell(teammateChart, teammateId(device), { type: "news" });
  }

  /** Returns the letter if that moved it on. */
  #mark(id: string, state: LetterState, setback: Setback | null = null): Letter | undefined {
    const before = this.get(id);
    if (!before || (state === before.state ? !setback : !isFurther(state, before.state))) return undefined;
    const letter = { ...before, state, setback };
    this.#letters.put(id, letter, letter.place);
    for (const listener of this.#listeners) listener(letter);
    return state === before.state ? undefined : letter;
  }

  #file(
    other: Contact,
    fields: Pick<Letter, "id" | "direction" | "answers" | "asker" | "state">,
    text: string,
    place: string,
  ): Letter {
    const { team, device, name } = other;
    const letter = {
      ...fields,
      team,
      device,
      name,
      at: this.#core.runtime.clock.now(),
      replies: 0,
      setback: null,
      place,
    };
    if (this.#filed++ % Math.ceil(this.#kept / 10) === 0) this.#forgetOld();
    this.#letters.put(letter.id, letter, place);
    this.#texts.put(letter.id, text);
    this.#keepFresh(letter.id, text);
    for (const listener of this.#listeners) listener(letter);
    return letter;
  }

  /** No longer, or each long text would reach the old heap, and bring its next full collection nearer. */
  #keepFresh(id: string, text: string): void {
    const { transaction, clock } = this.#core.runtime;
    const forget = (): void => clock.endOfTick(() => this.#freshTexts.delete(id));
    this.#freshTexts.set(id, text);
    transaction.committed().then(forget, forget);
  }

  /** One that is still under way is kept, so that its asker hears how it ends. */
  #forgetOld(): void {
    if (this.#letters.count("") <= this.#kept) return;
    const longAgo = this.#core.runtime.clock.now() - 2 * mailMs;
    for (const { id, state, at } of this.#letters.list("").slice(0, -this.#kept)) {
      if (!isFurther(state, "received") && at > longAgo) continue;
      this.#letters.delete(id);
      this.#texts.delete(id);
    }
  }
}
