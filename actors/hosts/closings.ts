import { type ClosingContext, closingChart, closingKey } from "../../machines/hosts/closing.ts";
import { openingChart } from "../../machines/hosts/opening.ts";
import { wouldWake } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { dutyOf, sessionChart } from "../../machines/session/chart.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";
import { until } from "../runtime/until.ts";
import type { Session } from "../session/sessions.ts";
import type { Openings } from "./openings.ts";
import type { PaneWorks } from "./ports.ts";

export type Closing = Actor<ClosingContext>;

/** Ends sessions, each once it has nothing left to do. */
export class Closings {
  readonly #core: Core;
  readonly #openings: Openings;

  constructor(core: Core, openings: Openings, panes: PaneWorks) {
    const { runtime, processes, mail } = core;
    this.#core = core;
    this.#openings = openings;
    runtime.onEffect(closingChart, "session.close", (_, { context: { session, stash } }) =>
      runtime.tell(sessionChart, session, { type: "close", stash }),
    );
    runtime.onJob(closingChart, "process.end", async (_, { context: { process, pane } }) => {
      // The user may have suspended it, and be editing a file there.
      const isInOtherUse = pane && process && (await panes.isInBackground(process));
      if (process) await processes.end(process);
      if (pane && !isInOtherUse) await panes.close(pane);
      return { type: "removed" as const };
    });
    runtime.onStep(sessionChart, ({ actor }) => this.#lookLater(actor.id));
    mail.onChange(({ to }) => this.#lookLater(to));
  }

  start(): void {
    for (const { context } of this.#core.runtime.actors.living(closingChart)) this.#lookLater(context.session);
  }

  /** A pane that was opened for the session goes with it. The user's own keeps its shell. */
  close(session: Session, closer: string | null): Closing {
    return this.#look(this.#begin(session, closer, false), false);
  }

  /** In the middle of whatever it does. */
  closeNow(session: Session): Closing {
    return this.#look(this.#begin(session, null, false), false, []);
  }

  /** All of a tab's or a workspace's agents with their panes, now, or none of them. */
  closeAll(what: string, actors: readonly Actor[], { stash }: { stash: boolean }): Closing[] {
    const sessions = actors.filter((actor): actor is Session => actor.chart === sessionChart);
    const blockers = actors.flatMap((actor) => {
      const { id, chart, about, active } = actor;
      if (chart === openingChart && active.has("underWay")) return `${about.name} is under way`;
      if (about.position === "subagent" && !sessions.some(({ id }) => id === about.parent))
        return `the subagent ${about.name} is at work`;
      const session = sessions.find((candidate) => candidate.id === id);
      if (stash && session?.context.program === "claude") return `${about.name} is Claude Code, which pop cannot start`;
      if (stash && session && !session.context.transcript && !session.context.sharesProcess)
        return `${about.name} keeps no session file, so its conversation would be lost`;
      return session ? this.#blockersOf(session).map((blocker) => `${about.name} has ${blocker}`) : [];
    });
    if (blockers.length > 0)
      throw new Refusal(
        "busy",
        `${what} is busy, so nothing was closed. Try again when this has ended:\n- ${blockers.join("\n- ")}`,
      );
    return sessions.map((session) => this.#look(this.#begin(session, null, stash), true));
  }

  /** Waits until those that could close have. */
  async settled(closings: readonly Closing[], signal: AbortSignal): Promise<void> {
    const { runtime } = this.#core;
    await until(runtime, () => closings.every(({ id }) => !runtime.actors.get(id)?.active.has("removing")), signal);
  }

  #begin(session: Session, closer: string | null, stash: boolean): Closing {
    const { runtime } = this.#core;
    const { name, workspace } = session.context;
    const earlier = this.#waitingFor(session.id);
    if (earlier && closer !== null) return earlier;
    if (earlier) runtime.ask(closingChart, earlier.id, { type: "cancel" });
    const { id } = runtime.create(closingChart, newId("c"), { session: session.id, name, workspace, closer, stash });
    const facts = { opener: this.#openings.openerOf(session.id), isStanding: dutyOf(session) === "standing" };
    return runtime.ask(closingChart, id, { type: "admit", facts });
  }

  #blockersOf({ id, active, context: { children, sharesProcess } }: Session): string[] {
    const { mail } = this.#core;
    const isInterrupted = active.has("activity.present.interrupted");
    return [
      active.has("activity.present.working") && "a turn",
      active.has("activity.present.waiting") && "a dialog",
      mail.inbox(id).some((sent) => wouldWake(sent, isInterrupted)) && "a queued message",
      children > 0 && (children === 1 ? "a subagent" : `${children} subagents`),
      !sharesProcess && active.has("connection.linked.away") && "a lost connection",
    ].filter((blocker) => blocker !== false);
  }

  #waitingFor(session: string): Closing | undefined {
    const { actors } = this.#core.runtime;
    return actors.groupSize(groupOf.chart(closingChart.name)) > 0
      ? actors.of(closingChart, actors.holder(closingKey(session))?.id)
      : undefined;
  }

  /** After the commit, since a step that ends one blocker can bring the next: a child ends, and its result is queued. */
  #lookLater(session: string): void {
    const { transaction } = this.#core.runtime;
    if (!this.#waitingFor(session)) return;
    transaction.afterCommit(() =>
      transaction.insist(() => {
        const closing = this.#waitingFor(session);
        if (closing) this.#look(closing, false);
      }),
    );
  }

  #look(closing: Closing, withOwnPane: boolean, given?: string[]): Closing {
    const { runtime } = this.#core;
    const session = runtime.actors.of(sessionChart, closing.context.session);
    if (!session || session.ended) return runtime.ask(closingChart, closing.id, { type: "sessionEnded" });
    const blockers = given ?? this.#blockersOf(session);
    if (blockers.length > 0 && blockers.join() === closing.context.blockers.join()) return closing;
    const { process, pane, sharesProcess } = session.context;
    return runtime.ask(closingChart, closing.id, {
      type: "look",
      blockers,
      process: sharesProcess ? null : process,
      pane: !sharesProcess && (withOwnPane || this.#openings.of(session.id)) ? pane : null,
      facts: { isStanding: dutyOf(session) === "standing" },
    });
  }
}
