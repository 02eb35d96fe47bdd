import { deliveryOf, type Envelope, wouldWake } from "../../machines/message.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import type { Core, Subject } from "../core.ts";
import type { Items, Topic } from "../queue/items.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Session } from "../session/sessions.ts";

export interface ClaudeTerminal {
  /** Types a prompt into its pane. False if it has none, or something else than an empty prompt is there. */
  submit(session: Session, text: string): Promise<boolean>;
  /** Those of these message ids that the end of its transcript holds. */
  inTranscript(session: Session, ids: readonly string[]): Promise<string[]>;
}

/** A listening hook starts a moment after its session has come to rest. */
const listenerMs = 2000;
/** A message that was handed over shows in the session within this time, or did not arrive. */
const takenMs = 20_000;
/** Claude Code cuts a hook's `additionalContext` at 10,000 characters. */
const contextLength = 9500;
const promptLength = 256 * 1024;

export const isInTurn = ({ active }: Session): boolean =>
  active.has("activity.present.working") || active.has("activity.present.waiting");

const isResting = (session: Session): boolean => !session.ended && !isInTurn(session);

const isFromBoss = ({ from }: Envelope): boolean => from.role === "boss";

/**
 * Brings mail to Claude Code sessions, which have no connection. A busy one gets it in a hook's output. One at
 * rest is woken by its listening hook; failing that, the boss's own words are typed into its pane.
 */
export class ClaudeCourier implements Subject {
  readonly #core: Core;
  readonly #terminal: ClaudeTerminal;
  readonly #isHeld: (id: string) => boolean;
  readonly #undelivered: Topic;
  /** When each message was handed over, until it is settled. */
  readonly #handed: Collection<number>;
  readonly #typed = new Set<string>();
  readonly #listeners = new Map<string, (text: string | null) => void>();
  readonly #looks = new Map<string, () => void>();

  constructor(core: Core, items: Items, terminal: ClaudeTerminal, isHeld: (id: string) => boolean) {
    const { runtime, mail } = core;
    this.#core = core;
    this.#terminal = terminal;
    this.#isHeld = isHeld;
    this.#handed = runtime.collection("claude-handed");
    this.#undelivered = items.topic("claude-undelivered", () => {});
    mail.onChange(({ id, to, state }) => {
      if (runtime.actors.of(sessionChart, to)?.context.program !== "claude") return;
      if (state === "queued") return runtime.transaction.afterCommit(() => this.#offer(to));
      this.#handed.delete(id);
      this.#typed.delete(id);
      if (!mail.inbox(to).some(isFromBoss)) this.#undelivered.withdraw(to);
    });
    runtime.onStep(sessionChart, ({ before, actor }) => {
      if (actor.context.program !== "claude") return;
      if (actor.ended) runtime.transaction.afterCommit(() => this.#listeners.get(actor.id)?.(null));
      else if (isResting(actor) && !(before && isResting(before)))
        runtime.transaction.afterCommit(() => this.#offer(actor.id));
    });
  }

  start(): void {
    this.offerAll();
  }

  offerAll(): void {
    for (const { id, context } of this.#core.runtime.actors.living(sessionChart))
      if (context.program === "claude") this.#offer(id);
  }

  /** Resolves with what should wake the session, or with null when a newer hook listens in its place. */
  listen(id: string, signal: AbortSignal): Promise<string | null> {
    return new Promise((resolve) => {
      const listener = (text: string | null): void => {
        if (this.#listeners.get(id) === listener) this.#listeners.delete(id);
        resolve(text);
      };
      if (signal.aborted) return resolve(null);
      this.#listeners.get(id)?.(null);
      this.#listeners.set(id, listener);
      signal.addEventListener("abort", () => listener(null));
      this.#offer(id);
    });
  }

  /** Wakes a session with words that are no mail. False if no hook listens, nor comes back after a restart. */
  async wake(id: string, text: string): Promise<boolean> {
    if (!this.#listeners.has(id))
      await new Promise<void>((resolve) => this.#core.runtime.clock.after(listenerMs, resolve));
    const listener = this.#listeners.get(id);
    listener?.(text);
    return listener !== undefined;
  }

  /** What fits into the output of a hook that Claude Code waits for. */
  forContext(id: string, { midTurn }: { midTurn: boolean }): { text: string; ids: string[] } {
    if (this.#core.presence.isConnected(id)) return { text: "", ids: [] };
    return this.#hand(
      this.#unhanded(id).filter(({ followUp }) => !(followUp && midTurn)),
      contextLength,
    );
  }

  /** A message that woke the session, or was typed into it, comes back as its prompt. */
  sawPrompt(id: string, prompt: string): void {
    const { mail } = this.#core;
    const taken = mail.inbox(id).filter((message) => prompt.includes(message.id));
    mail.settle(
      id,
      taken.map((message) => message.id),
      "delivered",
    );
  }

  #unhanded(id: string): Envelope[] {
    return this.#core.mail.inbox(id).filter((message) => this.#handed.get(message.id) === undefined);
  }

  /** As many as fit, in order. */
  #hand(envelopes: readonly Envelope[], room: number): { text: string; ids: string[] } {
    const { mail, runtime } = this.#core;
    const handed = { text: "", ids: [] as string[] };
    for (const { id } of envelopes) {
      const message = mail.read(id);
      const text = [handed.text, message && deliveryOf(message).content].filter(Boolean).join("\n\n");
      if (text.length > room && (handed.ids.length > 0 || room < promptLength)) break;
      handed.text = text;
      handed.ids.push(id);
      this.#handed.put(id, runtime.clock.now());
    }
    return handed;
  }

  /** A session at rest that has mail which should wake it. */
  #asleep(id: string): Session | undefined {
    const { runtime, presence, mail } = this.#core;
    const session = runtime.actors.of(sessionChart, id);
    if (!session || !isResting(session) || presence.isConnected(id) || this.#isHeld(id)) return undefined;
    const isInterrupted = session.active.has("activity.present.interrupted");
    return mail.inbox(id).some((sent) => wouldWake(sent, isInterrupted)) ? session : undefined;
  }

  #offer(id: string): void {
    if (!this.#asleep(id)) return;
    const listener = this.#listeners.get(id);
    const due = this.#unhanded(id);
    const isHanded = listener && due.some(({ wakes }) => wakes);
    if (isHanded) listener(this.#hand(due, promptLength).text);
    this.#lookLater(id, isHanded ? takenMs : listenerMs);
  }

  #lookLater(id: string, ms: number): void {
    const { clock, log } = this.#core.runtime;
    const look = (): void => {
      this.#looks.delete(id);
      this.#look(id).catch((err: unknown) => log.error({ actor: id, err }, "could not deliver"));
    };
    this.#looks.get(id)?.();
    this.#looks.set(id, clock.after(ms, look));
  }

  /** Finds out what became of the messages that were handed over, and takes the next route for the rest. */
  async #look(id: string): Promise<void> {
    const { runtime, mail } = this.#core;
    const session = this.#asleep(id);
    if (!session) return;
    const handed = mail.inbox(id).flatMap((message) => (this.#handed.get(message.id) ? message.id : []));
    mail.settle(id, await this.#terminal.inTranscript(session, handed), "delivered");
    const isUnderWay = (message: string): boolean => runtime.clock.now() - (this.#handed.get(message) ?? 0) < takenMs;
    if (!this.#asleep(id)) return;
    if (mail.inbox(id).some((message) => isUnderWay(message.id))) return this.#lookLater(id, takenMs);
    for (const message of handed) this.#handed.delete(message);
    if (this.#listeners.has(id)) this.#offer(id);
    else await this.#typeBossWords(session);
  }

  /** What is typed counts as the user's word there, so no agent's message goes this way. */
  async #typeBossWords(session: Session): Promise<void> {
    const { id, about } = session;
    const { runtime, mail } = this.#core;
    const own = mail.inbox(id).filter(isFromBoss);
    if (own.length === 0) return;
    if (!own.some((message) => this.#typed.has(message.id))) {
      const { text, ids } = this.#hand(own, promptLength);
      await runtime.transaction.committed();
      if (await this.#terminal.submit(session, text)) {
        for (const message of ids) this.#typed.add(message);
        return this.#lookLater(id, takenMs);
      }
      for (const message of ids) this.#handed.delete(message);
    }
    const text = `Your message has not reached ${about.name}: no hook listens there, and no empty prompt in a pane takes it. It gets it with the next prompt in its terminal.`;
    runtime.transaction.insist(() => {
      if (this.#asleep(id)) this.#undelivered.raise({ key: id, actor: id, kind: "failed", text });
    });
  }
}
