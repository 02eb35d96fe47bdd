import {
  type DispatchContext,
  type DispatchInput,
  dispatchChart,
  dispatchKey,
  stateOfDispatch,
} from "../../machines/box/dispatch.ts";
import { outcomeText } from "../../machines/box/texts.ts";
import { branchOf, type UnitView } from "../../machines/box/views.ts";
import { type Sender, theNet } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import type { Core } from "../core.ts";
import type { Contact, Contacts } from "../link/ports.ts";
import type { Teammates } from "../link/teammates.ts";
import type { Draft } from "../mail/mail.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Towers } from "../tower/towers.ts";
import type { BoxMail } from "./box-mail.ts";
import { clipped, longestMilestone, type Parcel } from "./parcels.ts";
import type { FetchBranch } from "./ports.ts";
import type { RelayedItems } from "./relayed-items.ts";

export type Dispatch = Actor<DispatchContext>;

/** What the box has said of a unit. */
interface Reports {
  id: string;
  reason: string | null;
  fetchFault?: string;
  milestones: string[];
  report: string;
}

interface Parts {
  contacts: Contacts;
  teammates: Teammates;
  post: BoxMail;
  towers: Towers;
  relayed: RelayedItems;
  fetchBranch: FetchBranch;
  self(): UnitView["controller"];
}

const endedKept = 200;
const milestonesKept = 20;

const boxOf = ({ context: { team, box, boxName, repository } }: Dispatch): Contact => ({
  ...{ team, device: box, name: boxName },
  folder: repository,
});

const peerOf = ({ context }: Dispatch): Sender => ({ role: "peer", id: null, name: context.boxName });

/** On a controller: the units that it has sent to boxes, and what comes back of them. */
export class Dispatches {
  readonly #core: Core;
  readonly #parts: Parts;
  readonly #reports: Collection<Reports>;

  constructor(core: Core, parts: Parts) {
    const { runtime } = core;
    const { contacts, post, fetchBranch } = parts;
    this.#core = core;
    this.#parts = parts;
    this.#reports = runtime.collection("dispatch-report");
    post.on("news", (from, news) => this.#hear(from, news));
    post.keepSending("stop", (_, { unit }) => this.get(unit)?.active.has("away") ?? false);
    post.onFailure("order", ({ order }) => this.#lose(order.id, "its order did not reach the box"));
    contacts.onChange((parted) => {
      for (const { id, context } of this.living())
        if (parted.some(({ team, device }) => team === context.team && device === context.box))
          this.#lose(id, "this computer and the box are no longer in one team. Its work is kept there");
    });
    runtime.onEffect(dispatchChart, "unit.stop", (_, sent) => post.send("stop", boxOf(sent), { unit: sent.id }));
    runtime.onEffect(dispatchChart, "outcome.tell", (_, sent) => this.#tellOutcome(sent));
    runtime.onJob(dispatchChart, "branch.fetch", async (_, { id, context: { repository, order, claimed } }) => {
      try {
        await fetchBranch(repository, branchOf(order), claimed ?? "");
        return { type: "fetched" as const };
      } catch (error) {
        return () => {
          this.#note(id, {
            fetchFault: `the box says that it pushed ${branchOf(order)}, but ${oneLine(reasonOf(error), 400)}`,
          });
          const notFound = { type: "job.failed", job: "branch.fetch", reason: "git did not find it" } as const;
          runtime.tell(dispatchChart, id, error instanceof Refusal ? { type: "gitFailed" } : notFound);
        };
      }
    });
  }

  send(input: DispatchInput, request: string): Dispatch {
    const sent = this.#core.runtime.create(dispatchChart, input.order.id, input);
    this.#note(sent.id, {});
    this.#parts.post.send("order", boxOf(sent), { order: input.order, request });
    return sent;
  }

  get(id: string | undefined): Dispatch | undefined {
    return this.#core.runtime.actors.of(dispatchChart, id);
  }

  withKey(key: string | null): Dispatch | undefined {
    return key ? this.get(this.#core.runtime.actors.holder(dispatchKey(key))?.id) : undefined;
  }

  living(): Dispatch[] {
    return this.#core.runtime.actors.living(dispatchChart);
  }

  /** The living ones, after the latest that have ended. */
  latest(ended: number): Dispatch[] {
    return [...this.#reports.latest(ended, "ended").flatMap(({ id }) => this.get(id) ?? []), ...this.living()];
  }

  viewOf(sent: Dispatch): UnitView {
    const { id, since, context } = sent;
    const { order, team, box, boxName, head } = context;
    const reports = this.#reports.get(id);
    return {
      ...{ id, label: order.label, team, box: { device: box, name: boxName }, controller: this.#parts.self() },
      ...{ state: stateOfDispatch(sent), base: order.base, branch: branchOf(order), head, since },
      reason: (head === null && reports?.fetchFault) || (reports?.reason ?? null),
    };
  }

  /** All of it is the box's text. */
  reportOf(id: string): string {
    const { milestones = [], report = "" } = this.#reports.get(id) ?? {};
    return [...milestones.map((line) => `Milestone: ${line}`), report].filter(Boolean).join("\n");
  }

  /** A tower's own runs have all of its tools, so a box's words reach them only at the trust that gives a letter those. */
  towerMayRead(box: string): boolean {
    return this.#parts.teammates.trustOf(box) === "dispatch";
  }

  #hear(from: Contact, news: Parcel<"news">): void {
    const { runtime } = this.#core;
    const sent = this.get(news.unit);
    if (!sent?.active.has("away") || sent.context.box !== from.device || sent.context.team !== from.team) return;
    if (news.type === "milestone") {
      const milestones = [...(this.#reports.get(sent.id)?.milestones ?? []), oneLine(news.text, longestMilestone)];
      this.#note(sent.id, { milestones: milestones.slice(-milestonesKept) });
      const text = `${sent.context.order.label}: ${milestones.at(-1)}`;
      if (this.towerMayRead(from.device))
        this.#tellAsker(sent, { from: peerOf(sent), kind: "milestone", wakes: false, text });
    } else if (news.type === "finished") {
      this.#note(sent.id, { reason: news.reason && oneLine(news.reason, 1000), report: news.text });
      runtime.tell(dispatchChart, sent.id, { type: "finished", outcome: news.outcome, head: news.head });
    } else runtime.tell(dispatchChart, sent.id, { type: news.type });
  }

  #lose(id: string, reason: string): void {
    if (!this.get(id)?.active.has("away")) return;
    this.#note(id, { reason });
    this.#core.runtime.tell(dispatchChart, id, { type: "lost" });
  }

  #tellOutcome(sent: Dispatch): void {
    const view = this.viewOf(sent);
    const reports = this.#reports.get(sent.id) as Reports;
    this.#reports.delete(sent.id);
    this.#reports.put(sent.id, reports, "ended");
    if (this.#reports.count("ended") > endedKept) this.#reports.delete(this.#reports.list("ended")[0]?.id ?? "");

    const said = [view.reason && `The reason: ${view.reason}.`, reports.report].filter(Boolean).join("\n\n");
    const next = view.head ? ` It is fetched, and sb train add ${view.branch} lands it.` : "";
    const request = {
      text: clipped(`${outcomeText(view)}${next}\n\n${said}`.trim()),
      questions: [],
      command: null,
      takes: [],
    };
    const kind = view.state === "done" || view.state === "stopped" ? "idle" : "failed";
    this.#parts.relayed.raise(boxOf(sent), { item: sent.id, name: view.label, kind, request });
    const finding = `${outcomeText(view)}${view.head ? " Git here has fetched it, so a main can put it on a train." : ""}`;
    const words = this.towerMayRead(view.box.device)
      ? { from: peerOf(sent), text: said || "(It said nothing.)", note: finding }
      : { from: theNet, text: `${finding} What the box said of it is in the boss's queue.` };
    this.#tellAsker(sent, { ...words, kind: "report", wakes: true });
  }

  #tellAsker({ context }: Dispatch, draft: Omit<Draft, "to">): void {
    if (context.asker) this.#parts.towers.deliver({ ...draft, to: context.asker });
  }

  #note(id: string, news: Partial<Reports>): void {
    this.#reports.put(id, { id, reason: null, milestones: [], report: "", ...this.#reports.get(id), ...news });
  }
}
