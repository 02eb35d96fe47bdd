import { processKey } from "../../machines/agent.ts";
import type { ProcessId } from "../../machines/chart.ts";
import { type OpeningContext, type OpeningRoom, openedKey, openingChart } from "../../machines/hosts/opening.ts";
import { plainName } from "../../machines/hosts/plain-name.ts";
import { folderOf } from "../../machines/hosts/workspace.ts";
import type { Sender } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { integratorKey, sessionChart } from "../../machines/session/chart.ts";
import type { Duty } from "../../machines/session/types.ts";
import { bounded } from "../bounded.ts";
import type { Core, Subject } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import { groupOf } from "../runtime/registry.ts";
import { until } from "../runtime/until.ts";
import type { Arrival, Session, Sessions } from "../session/sessions.ts";
import { runOpeningJobs } from "./opening-jobs.ts";
import type { Folders, PaneWorks } from "./ports.ts";

export type Opening = Actor<OpeningContext>;

/** From a sender that code has named, or from a tower's run, whose tower writes the header. */
export type Request = { text: string } & ({ from: Sender; note?: string } | { run: string; sender: string });

export interface OpenOrder {
  workspace: string;
  /** The tower that asks, or null for the boss. */
  opener: string | null;
  label: string;
  /** By default a coordinator. Null opens a member. */
  duty?: Duty | null;
  request: Request | null;
  /** Orders with the same key are one opening, until that has ended. A tower's stay so for a while longer. */
  key?: string;
  sender?: string;
  cwd?: string;
  /** The main checkout of `cwd`, where that is not `cwd` itself. */
  project?: string;
  model?: string | null;
  tab?: string | null;
  headless?: boolean;
  resumes?: Session;
  byPolicy?: OpeningContext["byPolicy"];
  isUnattended?: boolean;
}

export interface OpeningParts {
  sessions: Sessions;
  panes: PaneWorks;
  folders: Folders;
  handOver(session: string, request: Request): void;
  /** For a failure that no caller is waiting to hear. */
  reportFailure(opening: Opening): void;
  settings: { mainModel?: string | undefined; openedMains: { perTower: number; perSender: number } };
}

const keysKept = 5000;
/** A run that crashed gets its events again, perhaps after the main that it opened has been closed. */
const repeatMs = 3_600_000;

/** Sessions that the net starts: from the order, through the trust question, until they end. */
export class Openings implements Subject {
  readonly #core: Core;
  readonly #parts: OpeningParts;
  readonly #requests: Collection<Request>;
  readonly #byKey: Collection<string>;
  /** Sessions that a tower opened. One that Herdr or the user resumes has no opening to say so. */
  readonly #ofTowers: Collection<true>;
  readonly #awaited = new Set<string>();

  constructor(core: Core, parts: OpeningParts) {
    const { runtime, environments } = core;
    this.#core = core;
    this.#parts = parts;
    this.#requests = runtime.collection("opening-request");
    this.#byKey = bounded(runtime.collection("opening-key"), keysKept);
    this.#ofTowers = bounded(runtime.collection("tower-opened"), keysKept);
    runOpeningJobs(core, parts.panes, parts.folders);

    runtime.onEffect(openingChart, "request.handOver", (_, { id, context: { session } }) => {
      const request = this.#requests.get(id);
      if (request && session) parts.handOver(session, request);
      this.#requests.delete(id);
    });
    runtime.onStep(openingChart, ({ before, actor }) => {
      if (!actor.ended || before?.ended) return;
      this.#requests.delete(actor.id);
      environments.forget(actor.id);
      const isHeard = this.#awaited.has(actor.id) || actor.context.byPolicy;
      if (actor.active.has("ended.failed") && !isHeard) parts.reportFailure(actor);
    });
    runtime.onStep(sessionChart, ({ before, actor: { id, context } }) => {
      const hasGone = before?.context.process && !context.process;
      const opening = (hasGone || (before && before.context.name !== context.name)) && this.of(id);
      if (!opening) return;
      runtime.tell(
        openingChart,
        opening.id,
        hasGone ? { type: "sessionEnded" } : { type: "renamed", name: context.name },
      );
    });
  }

  open(order: OpenOrder): Opening {
    const { runtime, mail, launcher } = this.#core;
    const { workspace, opener, request, key, resumes, duty = "coordinator" } = order;
    const same = key ? this.withKey(key) : undefined;
    const isRecent = opener && same?.active.has("ended.closed") && runtime.clock.now() - same.since < repeatMs;
    if (same && (!same.ended || isRecent)) return same;
    if (request) mail.checkSize(request.text);
    const id = newId("o");
    const opening = runtime.create(openingChart, id, {
      id,
      workspace,
      opener,
      duty,
      label: plainName(order.label, "main"),
      sender: order.sender ?? null,
      cwd: order.cwd ?? folderOf(workspace),
      // A resumed conversation has its model in its file.
      model: resumes ? null : (order.model ?? this.#parts.settings.mainModel ?? null),
      transcript: resumes?.context.transcript ?? launcher.transcriptPath(id),
      resumes: resumes?.id ?? null,
      tab: order.tab ?? null,
      headless: order.headless ?? false,
      byPolicy: order.byPolicy ?? null,
    });
    const admitted = runtime.ask(openingChart, id, { type: "admit", facts: this.#room(opening, order) });
    if (request) this.#requests.put(id, request);
    if (key) this.#byKey.put(key, id);
    return admitted;
  }

  /** The latest opening with this key, ended or not. */
  withKey(key: string): Opening | undefined {
    return this.#core.runtime.actors.of(openingChart, this.#byKey.get(key));
  }

  /** The opening of a session that runs. */
  of(session: string): Opening | undefined {
    const { actors } = this.#core.runtime;
    return actors.of(openingChart, actors.holder(openedKey(session))?.id);
  }

  openerOf(session: string): string | null {
    return this.of(session)?.context.opener ?? null;
  }

  wasOpenedByTower(session: string): boolean {
    return this.openerOf(session) !== null || this.#ofTowers.get(session) === true;
  }

  openedBy(tower: string): Opening[] {
    return this.#core.runtime.actors.living(openingChart, groupOf.parent(tower));
  }

  /** Waits until it is open, has failed, or waits for the boss. */
  async settled(id: string, signal: AbortSignal): Promise<Opening> {
    const { runtime } = this.#core;
    const now = (): Opening => runtime.actors.of(openingChart, id) as Opening;
    this.#awaited.add(id);
    await until(runtime, () => now().ended || now().active.has("open") || now().about.attention !== null, signal);
    this.#awaited.delete(id);
    return now();
  }

  /** A pi that was started for an opening connects, for the first time or again. */
  admit({ id, active, context }: Opening, arrival: Arrival & { process: ProcessId }): Session {
    const { runtime } = this.#core;
    const { sessions } = this.#parts;
    const { workspace, tab, label, resumes, duty } = context;
    const placed = arrival.pane?.terminal ? arrival : { ...arrival, workspace, tab };
    if (runtime.actors.holder(processKey(arrival.process))) return sessions.join(placed);
    if (!active.has("underWay.starting"))
      throw new Refusal("stale-process", `this process is not the one of ${label}, and should exit.`);
    let session = sessions.join({ ...placed, name: label, resumes });
    if (duty) session = sessions.promote(session, "tower");
    if (duty && duty !== "coordinator") session = sessions.setDuty(session, duty, "opened for this duty");
    if (context.opener) this.#ofTowers.put(session.id, true);
    // A server that was killed may have started this pi without recording its tab.
    const ownTab = tab === null && arrival.pane?.terminal ? arrival.tab : null;
    runtime.ask(openingChart, id, { type: "joined", session: session.id, ownTab });
    return session;
  }

  /** Headless sessions end as by a death, so that `sb restore` finds them. Those in panes are the user's to see. */
  async stop(signal: AbortSignal): Promise<unknown> {
    const { runtime, processes, presence } = this.#core;
    const openings = runtime.actors.living(openingChart);
    const starting = openings.filter(({ active }) => active.has("underWay.starting"));
    for (const { id } of starting) runtime.tell(openingChart, id, { type: "cancel" });
    const ending = openings.map(async ({ context }) => {
      const session = runtime.actors.of(sessionChart, context.session);
      if (!session?.context.process || session.context.pane) return;
      await processes.end(session.context.process);
      presence.check(session.id);
    });
    await Promise.all(ending);
    return until(runtime, () => starting.every(({ id }) => runtime.actors.get(id)?.ended), signal);
  }

  #room({ id, context: { opener, sender, cwd } }: Opening, order: OpenOrder): OpeningRoom {
    const { project = cwd, isUnattended = false } = order;
    const { actors } = this.#core.runtime;
    const labels = (list: Opening[]): string[] => list.map(({ context }) => context.label);
    const dutyOf = ({ context }: Opening): string | null =>
      actors.get(context.session ?? "")?.about.kind ?? context.duty;
    const counts = (other: Opening): boolean => other.id !== id && dutyOf(other) !== "integrator";
    const held = opener ? this.openedBy(opener).filter(counts) : [];
    const comingIntegrator = actors
      .living(openingChart)
      .find(
        ({ active, context }) =>
          active.has("underWay") && context.duty === "integrator" && [cwd, project].includes(context.cwd),
      );
    return {
      ...this.#parts.settings.openedMains,
      isUnattended,
      ofTower: labels(held),
      ofSender: labels(held.filter(({ context }) => context.sender === sender)),
      integrator: actors.holder(integratorKey(project))?.about.name ?? comingIntegrator?.context.label ?? null,
    };
  }
}
