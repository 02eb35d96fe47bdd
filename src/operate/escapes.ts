import type { Actor } from "../../actors/runtime/actor.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { operateSessionChart } from "../../machines/operate/session.ts";
import { sessionChart } from "../../machines/session/chart.ts";

const interrupting = new Set(["actor.stop", "actor.send"]);

const isInTurn = (session: Actor | undefined): boolean =>
  ["working", "waiting"].some((activity) => session?.active.has(`activity.present.${activity}`));

/** The sessions whose latest turn an operator interrupted. An operator's words wake those, and none that the boss stopped. */
export class Escapes {
  readonly #sessions: Collection<true>;

  constructor(runtime: Runtime, isBox: boolean) {
    this.#sessions = runtime.collection("operate-escape");
    if (!isBox) return;
    runtime.onStep(operateSessionChart, ({ event, step }) => {
      if (event.type !== "request" || step.refusal || !interrupting.has(event.command)) return;
      const session = runtime.actors.of(sessionChart, event.target);
      if (session && isInTurn(session)) this.#sessions.put(session.id, true);
    });
    runtime.onStep(sessionChart, ({ before, actor }) => {
      if (actor.ended || (isInTurn(actor) && !isInTurn(before))) this.#sessions.delete(actor.id);
    });
  }

  has(session: string): boolean {
    return this.#sessions.get(session) ?? false;
  }
}
