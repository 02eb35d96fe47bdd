import { closingChart } from "../../machines/hosts/closing.ts";
import { theNet } from "../../machines/message.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { dutyOf, sessionChart } from "../../machines/session/chart.ts";
import { resumeText } from "../../machines/subagent/texts.ts";
import { bounded } from "../bounded.ts";
import type { Core } from "../core.ts";
import type { Environment } from "../presence/ports.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Session } from "../session/sessions.ts";
import type { Opening, Openings } from "./openings.ts";

interface Absence {
  session: string;
  at: number;
  /** The tower that had opened it, which may close it again. */
  opener: string | null;
  sender: string | null;
  wasWorking: boolean;
  /** A pi that has had no turn has no file yet, and loses nothing by starting without one. */
  hadFile: boolean;
  /** Its tab was seen to be gone. After a restart Herdr may give that id to another. */
  tabClosed?: boolean;
}

export interface Absentee extends Omit<Absence, "session"> {
  session: Session;
}

export type Return = { session: Session } & ({ opening: Opening } | { failure: string });

/** Deaths that follow each other this closely had one cause. */
const sameLossMs = 120_000;
const deathsKept = 1000;
/** Each pi takes a core for a moment, and all must join before their deadline. */
const tabsAtOnce = 4;

const openingKey = (session: string): string => `resume:${session}`;

export const canBeRestored = ({ context }: Session): boolean =>
  context.program === "pi" && context.transcript !== null && !context.sharesProcess;

/** Sessions that were stashed or lost, and their way back. */
export class Absentees {
  readonly #core: Core;
  readonly #openings: Openings;
  readonly #isFile: (path: string) => boolean;
  /** Those that a pop or a restore has under way, or in line. */
  readonly #returning = new Set<Absentee>();
  /** Until they are back. */
  readonly #stashed: Collection<Absence>;
  /** Kept after a return, so that the latest loss stays the latest. */
  readonly #deaths: Collection<Absence>;
  /** The tab of each that is absent from a pane, until that tab has closed. */
  readonly #tabs = new Map<string, { host: string; tab: string }>();

  constructor(core: Core, openings: Openings, isFile: (path: string) => boolean) {
    const { runtime } = core;
    this.#core = core;
    this.#openings = openings;
    this.#isFile = isFile;
    this.#stashed = runtime.collection("stashed-session");
    this.#deaths = bounded(runtime.collection("lost-session"), deathsKept);
    runtime.onStep(sessionChart, ({ before, actor }) => {
      const { id, active, context, ended } = actor;
      if (!before || before.ended === ended) return;
      this.#watchTab(actor);
      // The process that is being ended may connect once more.
      if (!ended) return void (this.#isStillEnding(id) || this.#stashed.delete(id));
      const { opener = null, sender = null } = openings.of(id)?.context ?? {};
      const absence = {
        session: id,
        at: runtime.clock.now(),
        opener,
        sender,
        wasWorking: before.active.has("activity.present.working"),
        hadFile: context.transcript !== null && isFile(context.transcript),
      };
      if (active.has("connection.gone.stashed")) this.#stashed.put(id, absence);
      if (active.has("connection.gone.died") && canBeRestored(actor)) this.#deaths.put(id, absence);
    });
  }

  start(): void {
    for (const { session, tabClosed } of this.#absent([...this.#stashed.list(), ...this.#deaths.list()]))
      if (!tabClosed) this.#watchTab(session);
  }

  /** A host has just shown these tabs, and no others. */
  sawTabs(host: string, tabs: ReadonlySet<string>): void {
    for (const [id, known] of this.#tabs) {
      if (known.host !== host || tabs.has(known.tab)) continue;
      this.#tabs.delete(id);
      this.#core.runtime.transaction.insist(() => {
        for (const absences of [this.#stashed, this.#deaths]) {
          const absence = absences.get(id);
          if (absence) absences.put(id, { ...absence, tabClosed: true });
        }
      });
    }
  }

  stashed(): Absentee[] {
    return this.#absent(this.#stashed.list());
  }

  /** They count as closed from now on. Their session files stay. */
  drop(absentees: readonly Absentee[]): void {
    const inLine = new Set(this.#returning.values().map(({ session }) => session.id));
    for (const { id, about } of absentees.map(({ session }) => session)) {
      if (inLine.has(id) || this.#openings.withKey(openingKey(id))?.ended === false)
        throw new Refusal("busy", `sb pop is bringing ${about.name} back, so nothing was dropped. See: sb status`);
    }
    for (const { id } of absentees.map(({ session }) => session)) {
      this.#watchTab(this.#core.runtime.ask(sessionChart, id, { type: "drop" }));
      this.#stashed.delete(id);
    }
  }

  /** Those of the latest loss, and those that were lost before it. */
  lost(): { latest: Absentee[]; earlier: Absentee[] } {
    const deaths = this.#deaths.list().sort((a, b) => a.at - b.at);
    const start = deaths.findLastIndex(({ at }, index) => at - (deaths[index - 1]?.at ?? 0) > sameLossMs);
    const dead = (list: Absence[]): Absentee[] =>
      this.#absent(list).filter(({ session }) => session.active.has("connection.gone.died"));
    return { latest: dead(deaths.slice(start)), earlier: dead(deaths.slice(0, Math.max(0, start))) };
  }

  /** A tab's main goes first, so that it has the tab to itself when it claims its role. */
  async bringBack(
    absentees: readonly Absentee[],
    options: { headless: boolean; environment: Environment },
  ): Promise<Return[]> {
    const rank = ({ session }: Absentee): number => (dutyOf(session) ? 0 : 1);
    const inOrder = absentees.toSorted((a, b) => rank(a) - rank(b) || a.session.createdAt - b.session.createdAt);
    const tabs = Map.groupBy(inOrder, ({ session }) => session.context.tab).values();
    const returns: Return[] = [];
    const work = async (): Promise<void> => {
      for (const tab of tabs) for (const absentee of tab) returns.push(await this.#reopen(absentee, options));
    };
    for (const absentee of absentees) this.#returning.add(absentee);
    await Promise.all(Array.from({ length: tabsAtOnce }, work));
    for (const absentee of absentees) this.#returning.delete(absentee);
    return returns;
  }

  async #reopen(
    { session, opener, sender, wasWorking, hadFile, tabClosed }: Absentee,
    { headless, environment }: { headless: boolean; environment: Environment },
  ): Promise<Return> {
    const { runtime, environments } = this.#core;
    const { workspace, tab, pane, name, cwd, transcript } = session.context;
    if (!runtime.actors.get(session.id)?.ended) return { session, failure: "it came back by itself" };
    // pi would start an empty conversation there.
    if (hadFile && !this.#isFile(transcript ?? ""))
      return { session, failure: `its session file ${transcript} is gone` };
    try {
      const { id } = runtime.transaction.atomically(() =>
        this.#openings.open({
          ...{
            workspace,
            opener,
            // Those that shared the tab still do, under a name that no host has.
            tab: tabClosed ? `${tab}/closed` : tab,
            cwd,
            duty: null,
            request: wasWorking ? { from: theNet, text: resumeText } : null,
            resumes: session,
          },
          ...(sender && { sender }),
          label: pane?.tabLabel ?? name,
          key: openingKey(session.id),
          headless: headless || !pane,
        }),
      );
      environments.remember(id, environment);
      return { session, opening: await this.#openings.settled(id, new AbortController().signal) };
    } catch (error) {
      return { session, failure: reasonOf(error) };
    }
  }

  #watchTab({ id, active, context: { pane, tab } }: Session): void {
    const mayReturn = active.has("connection.gone.stashed") || active.has("connection.gone.died");
    if (pane && mayReturn) this.#tabs.set(id, { host: pane.host, tab });
    else this.#tabs.delete(id);
  }

  #absent(absences: Absence[]): Absentee[] {
    return absences.flatMap((absence) => {
      const session = this.#core.runtime.actors.of(sessionChart, absence.session);
      return session?.ended ? { ...absence, session } : [];
    });
  }

  #isStillEnding(session: string): boolean {
    return this.#core.runtime.actors.living(closingChart).some(({ context }) => context.session === session);
  }
}
