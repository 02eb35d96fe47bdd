import { theBoss } from "../../machines/message.ts";
import { dutyOf, sessionChart } from "../../machines/session/chart.ts";
import type { Core, Subject } from "../core.ts";
import type { Session } from "../session/sessions.ts";
import type { Items, Topic } from "./items.ts";
import type { Surroundings } from "./ports.ts";

type Rest = "idle" | "failed";

/** A session that is woken within this never shows in the queue, so a busy net makes no item for each turn. */
const settleMs: Readonly<Record<Rest, number>> = { idle: 1000, failed: 100 };
const lookMs = 100;

function restOf(session: Session | undefined): Rest | null {
  if (session?.active.has("activity.present.failed")) return "failed";
  if (!session?.active.has("activity.present.idle")) return null;
  // An integrator or a main on watch is meant to be idle.
  return (dutyOf(session) ?? "coordinator") === "coordinator" ? "idle" : null;
}

/** Items for sessions that finished and wait for orders, or whose run failed. The reply is their next order. */
export class RestingItems implements Subject {
  readonly #core: Core;
  readonly #around: Surroundings;
  readonly #topic: Topic;
  /** Sessions that came to rest, each with when it did, until their item is raised. */
  readonly #settling = new Map<string, { since: number; due: number; isLookedAt: boolean }>();
  #isTimerArmed = false;

  constructor(core: Core, items: Items, around: Surroundings) {
    const { runtime, mail } = core;
    this.#core = core;
    this.#around = around;
    this.#topic = items.topic("resting", (outcome, { context: { key } }) => {
      if (outcome.verdict === "reply")
        mail.send({ from: outcome.operator ?? theBoss, to: key, kind: "message", wakes: true, text: outcome.text });
    });
    runtime.onStep(sessionChart, ({ before, actor }) => {
      const [was, is] = [restOf(before), restOf(actor)];
      if (was === is) return;
      if (was && !this.#settling.delete(actor.id)) this.#topic.withdraw(actor.id);
      if (is) this.#settle(actor, is);
    });
  }

  start(): void {
    for (const session of this.#core.runtime.actors.living(sessionChart)) {
      const rest = restOf(session);
      if (rest && !this.#topic.find(session.id)) this.#settle(session, rest);
    }
  }

  /** For a session whose last words are at hand, and not yet in its transcript. */
  async raise(id: string, words?: string): Promise<void> {
    const { runtime, mail, launcher } = this.#core;
    const settling = this.#settling.get(id);
    const session = runtime.actors.of(sessionChart, id);
    if (!settling || !session) return;
    settling.isLookedAt = true;
    const [isWatched, text] = await Promise.all([
      restOf(session) === "idle" && this.#around.hasFocus(id).catch(() => false),
      words ?? launcher.lastWords(session.context.transcript ?? "").catch(() => ""),
    ]);
    if (this.#settling.get(id) !== settling) return;
    this.#settling.delete(id);
    runtime.transaction.insist(() => {
      const kind = restOf(runtime.actors.of(sessionChart, id));
      if (!kind || isWatched || (kind === "idle" && mail.inbox(id).some(({ wakes }) => wakes))) return;
      const usual = kind === "idle" ? "Finished, and waits for orders." : "Its run failed.";
      this.#topic.raise({ key: id, actor: id, kind, text: text || usual, takes: ["reply"], since: settling.since });
    });
  }

  #settle({ id, since }: Session, rest: Rest): void {
    this.#settling.set(id, { since, due: this.#core.runtime.clock.now() + settleMs[rest], isLookedAt: false });
    if (!this.#isTimerArmed) this.#lookLater();
  }

  /** One timer for all, so that a busy net pays next to nothing for each turn. */
  #lookLater(): void {
    const { clock } = this.#core.runtime;
    this.#isTimerArmed = true;
    clock.after(lookMs, () => {
      for (const [id, settling] of this.#settling)
        if (settling.due <= clock.now() && !settling.isLookedAt) void this.raise(id);
      this.#isTimerArmed = false;
      if (this.#settling.values().some(({ isLookedAt }) => !isLookedAt)) this.#lookLater();
    });
  }
}
