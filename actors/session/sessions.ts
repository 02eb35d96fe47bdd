import { type Profile, processKey } from "../../machines/agent.ts";
import { Refusal } from "../../machines/refusal.ts";
import { dutyOf, integratorKey, mainKey, sessionChart, sessionKey } from "../../machines/session/chart.ts";
import { sessionPrompts } from "../../machines/session/prompts.ts";
import type {
  Binding,
  DispatchFacts,
  Duty,
  Rivals,
  Seat,
  SessionContext,
  SessionEvent,
} from "../../machines/session/types.ts";
import type { SubagentKind } from "../../machines/subagent/kind.ts";
import { counted } from "../../machines/words.ts";
import type { Core } from "../core.ts";
import { freeName } from "../presence/free-name.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";

export type Session = Actor<SessionContext>;
type Promoter = Extract<SessionEvent, { type: "promote" }>["by"];

export interface Arrival extends Omit<Binding, "tab"> {
  /** Null where it is alone in its tab. */
  tab: string | null;
  name: string;
  program: SessionContext["program"];
  /** Started by `/new`, so the plan of the conversation before it no longer holds. */
  newConversation: boolean;
  /** The session that it was started to bring back. One that never had a turn returns with a new session id. */
  resumes?: string | null;
}

/** While its host is silent, a process is taken to be where it was last seen. */
function seatOf(known: Session | undefined, { process, pane }: Pick<Binding, "process" | "pane">): Seat | undefined {
  if (!known || pane?.terminal !== null || known.context.process?.pid !== process?.pid) return undefined;
  return { workspace: known.context.workspace, tab: known.context.tab, pane: known.context.pane };
}

function profileOf(session: Session): Profile {
  const { name, children } = session.context;
  const duty = dutyOf(session);
  const role = { member: "member", coordinator: "main", integrator: "integrator", standing: "on watch" }[
    duty ?? "member"
  ];
  const subagents = children > 0 ? ` · ${counted(children, "subagent")}` : "";
  return {
    name,
    position: session.ended ? null : session.about.position,
    prompt: session.ended ? "" : sessionPrompts[duty ?? "member"],
    allowedTools: null,
    footer: session.ended ? "out of the net" : `${name} · ${role}${subagents}`,
    interrupted: session.active.has("activity.present.interrupted"),
  };
}

/** Members and mains. It gathers the facts that their chart's guards are given. */
export class Sessions {
  readonly #core: Core;
  readonly #planFirst: boolean;

  constructor(core: Core, { planFirst }: { planFirst: boolean }) {
    const { runtime, presence, environments } = core;
    this.#core = core;
    this.#planFirst = planFirst;
    presence.register(sessionChart, {
      profile: profileOf,
      report: ({ id }, report) => runtime.tell(sessionChart, id, { type: "report", ...report }),
    });
    runtime.onEffect(sessionChart, "turn.abort", (_, { id }) => {
      runtime.transaction.afterCommit(() => presence.push(id, "abort", null));
    });
    runtime.onStep(sessionChart, ({ actor }) => {
      if (actor.active.has("connection.gone")) environments.forget(actor.id);
    });
  }

  /** Reload and resume find the actor by its session id; `/new` and fork find it by its process. */
  join({ name, program, newConversation, resumes, ...place }: Arrival): Session {
    const { runtime } = this.#core;
    const bySession = this.#holder(sessionKey(place.sessionId));
    const byProcess = place.process && !place.sharesProcess ? this.#holder(processKey(place.process)) : undefined;
    // Its process has left it, also if the session that it went to is refused.
    if (bySession && byProcess && bySession.id !== byProcess.id) this.ask(byProcess.id, { type: "switched" });
    if (bySession) this.#refuseSecondProcess(bySession, place);
    const known = bySession ?? byProcess ?? runtime.actors.of(sessionChart, resumes);
    const id = known?.id ?? newId("s");
    const binding: Binding = { ...place, tab: place.tab ?? id, ...seatOf(known, place) };
    if (!known)
      return runtime.create(sessionChart, id, { ...binding, id, program, name: freeName(runtime.actors, name, id) });
    const facts = this.#rivals(id, binding);
    return this.ask(id, { type: "connected", binding, newConversation: newConversation && !bySession, facts });
  }

  ask(id: string, event: SessionEvent): Session {
    return this.#core.runtime.ask(sessionChart, id, event);
  }

  /** Its pane has moved. In a tab that has a main, it is a member. */
  move(session: Session, seat: Seat): void {
    const facts = this.#rivals(session.id, { ...session.context, ...seat });
    this.#core.runtime.tell(sessionChart, session.id, { type: "moved", ...seat, facts });
    if (facts.tabMain && dutyOf(session))
      this.#core.mail.notify(session.id, `Your pane moved to the tab of ${facts.tabMain}. You are a member now.`);
  }

  /** Only the boss displaces a living main. */
  promote(session: Session, by: Promoter): Session {
    const { id, context } = session;
    if (dutyOf(session)) return session;
    const main = this.#living(mainKey(context.tab));
    if (main && by === "boss") {
      this.ask(main.id, { type: "displaced" });
      this.#core.mail.notify(main.id, `The boss made ${context.name} this tab's main. You are a member now.`);
    }
    return this.ask(id, { type: "promote", by, facts: this.#rivals(id, context) });
  }

  setDuty({ id, context }: Session, duty: Duty, reason: string | null): Session {
    return this.ask(id, { type: "duty", duty, reason, facts: this.#rivals(id, context) });
  }

  /** The name `integ <project>` also makes it the project's integrator. */
  rename(session: Session, name: string): Session {
    const { id } = session;
    const taken = this.#core.runtime.actors.group(groupOf.name(name)).some((other) => other.id !== id);
    if (!taken && /^integ\s+\S/i.test(name) && dutyOf(session) !== "integrator")
      this.setDuty(this.promote(session, "tool"), "integrator", `named ${name}`);
    return this.ask(id, { type: "rename", name, facts: { taken } });
  }

  /** Promotes a member whose tab has no main, then puts the dispatch to the plan gate. */
  gate(session: Session, child: { name: string; kind: SubagentKind }, namesake?: Actor): void {
    const { tab, todos } = session.context;
    if (!this.#living(mainKey(tab))) this.promote(session, "dispatch");
    const facts: DispatchFacts = {
      planFirst: this.#planFirst,
      todos,
      namesake: namesake ? (namesake.ended ? "ended" : "living") : null,
    };
    this.ask(session.id, { type: "dispatch", ...child, facts });
  }

  #holder(key: string): Session | undefined {
    const { actors } = this.#core.runtime;
    return actors.of(sessionChart, actors.holder(key)?.id);
  }

  /** A holder without a connection may be dead and not yet noticed, so it is looked at first. */
  #living(key: string): Session | undefined {
    const holder = this.#holder(key);
    if (!holder || this.#core.presence.isConnected(holder.id)) return holder;
    this.#core.presence.check(holder.id);
    return this.#holder(key);
  }

  #rivals(id: string, { tab, project }: Binding): Rivals {
    const rival = (key: string): string | null => {
      const holder = this.#living(key);
      return holder && holder.id !== id ? holder.context.name : null;
    };
    return { tabMain: rival(mainKey(tab)), integrator: rival(integratorKey(project)) };
  }

  #refuseSecondProcess({ id, context }: Session, { process }: Pick<Binding, "process">): void {
    if (!context.process || context.process.pid === process?.pid || this.#core.presence.check(id) === "dead") return;
    const cause = `this session is already in the net as ${context.name}, in process ${context.process.pid}`;
    throw new Refusal("session-in-use", `${cause}. Quit that one, or fork this one.`);
  }
}
