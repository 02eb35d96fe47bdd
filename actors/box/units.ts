import type { UnitContext, UnitEvent } from "../../machines/box/unit.ts";
import { stateOfUnit, unitChart } from "../../machines/box/unit-chart.ts";
import { hasEnded, type UnitOutcome } from "../../machines/box/views.ts";
import { covers } from "../../machines/claims/resource.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Core } from "../core.ts";
import type { Address, Contact, Contacts } from "../link/ports.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import type { BoxMail } from "./box-mail.ts";
import { unitOf } from "./ownership.ts";
import { clipped, type Parcel } from "./parcels.ts";
import type { Checkouts, Rules } from "./ports.ts";

export type Unit = Actor<UnitContext>;

/** What must stay out of the journal. */
export interface UnitTexts {
  request: string;
  /** Its main's closing text. */
  report: string;
  leftovers: string[];
  pushError: string;
}

interface Parts {
  rules: Rules;
  contacts: Contacts;
  post: BoxMail;
  checkouts: Checkouts;
}

const endedKept = 200;

export const ownerOf = ({ context: { team, controller } }: Unit): Address => ({ team, device: controller });

const bareEnding = (unit: string, outcome: UnitOutcome, reason: string): Parcel<"news"> => ({
  ...{ type: "finished", unit, outcome },
  ...{ head: null, reason, text: "" },
});

/** A box's units: who may start and stop them, their slots, and the news for their controllers. */
export class Units {
  readonly #core: Core;
  readonly #parts: Parts;
  readonly #texts: Collection<UnitTexts>;
  readonly #ended: Collection<string>;

  constructor(core: Core, parts: Parts) {
    const { runtime } = core;
    const { rules, contacts, post } = parts;
    this.#core = core;
    this.#parts = parts;
    this.#texts = runtime.collection("unit-text");
    this.#ended = runtime.collection("unit-ended");
    post.on("order", (from, order) => this.#receive(from, order));
    post.keepSending("news", (_, { type }) => type === "finished");
    post.on("stop", (from, { unit }) => this.#askedToStop(from, unit));
    runtime.onStep(unitChart, ({ before, actor }) => before && this.#moved(before, actor));
    rules.onChange(() => runtime.transaction.insist(() => this.#review()));
    // Even one that is back by the next look at the roster, and whether or not the policy can be read.
    contacts.onChange((parted) => {
      for (const unit of this.living())
        if (parted.some((address) => isSame(address, ownerOf(unit)))) this.tell(unit.id, { type: "revoke" });
    });
  }

  living(): Unit[] {
    return this.#core.runtime.actors.living(unitChart);
  }

  ledBy(session: string | null): Unit | undefined {
    return this.living().find(({ context }) => session !== null && context.main === session);
  }

  /** The living ones, after the latest that have ended. */
  latest(ended: number): Unit[] {
    const { actors } = this.#core.runtime;
    return [...this.#ended.latest(ended).flatMap((id) => actors.of(unitChart, id) ?? []), ...this.living()];
  }

  /** The unit that an actor is, or works for. */
  of(actor: string | null): Unit | undefined {
    return unitOf(this.#core.runtime.actors, actor) as Unit | undefined;
  }

  /** Whether a device hears of a unit, and may answer and stop it: its controller, and the admins of its team. */
  concerns(who: Address, unit: Unit): boolean {
    return isSame(who, ownerOf(unit)) || (who.team === unit.context.team && this.#parts.rules.isAdmin(who));
  }

  room(slots: number): { free: number; queued: number } {
    const count = (state: string): number => this.living().filter(({ active }) => active.has(state)).length;
    return { free: Math.max(0, slots - count("launched")), queued: count("queued") };
  }

  /** Ends its main and subagents. What they committed is pushed, and the rest stays in its worktree. */
  stop(id: string, by: string): void {
    this.tell(id, { type: "stop", by });
  }

  tell(id: string, event: UnitEvent): void {
    this.#core.runtime.tell(unitChart, id, event);
  }

  textsOf(id: string): UnitTexts {
    return this.#texts.get(id) ?? { request: "", report: "", leftovers: [], pushError: "" };
  }

  note(id: string, texts: Partial<UnitTexts>): void {
    this.#texts.put(id, { ...this.textsOf(id), ...texts });
  }

  /** What its main said last, and what of its work has not left this computer. */
  reportOf({ id, ended, context: { hasLeftovers, worktree } }: Unit): string {
    const { report, leftovers } = this.textsOf(id);
    const isKept = hasLeftovers || (ended && this.#parts.checkouts.exists(worktree));
    const kept = isKept && [`Kept on the box, in ${worktree.path} on ${worktree.branch}.`, ...leftovers].join("\n");
    return clipped([kept, report].filter(Boolean).join("\n\n"));
  }

  #receive(from: Contact, { order, request }: Parcel<"order">): void {
    const { runtime } = this.#core;
    const { rules, post, checkouts } = this.#parts;
    if (post.isFlooding(from)) return;
    const known = runtime.actors.get(order.id);
    const grant = rules.grantOf(from);
    const isStranger = grant instanceof Refusal ? !rules.isBox : grant.folders.length === 0;
    // Nothing is stored for a device that may not dispatch at all, so that it cannot fill the disk.
    if (known || isStranger) {
      const reason = known ? "that id is taken" : "the box's policy does not let this computer dispatch";
      // A controller that was restored from a backup sends again what it had sent.
      if (!known || this.of(order.id)?.context.controller !== from.device)
        post.send("news", from, bareEnding(order.id, "refused", reason));
      return;
    }
    const unit = runtime.create(unitChart, order.id, {
      ...{ team: from.team, controller: from.device, controllerName: from.name },
      ...{ label: order.label, folder: order.folder, worktree: checkouts.plan(from.folder, order) },
    });
    this.note(unit.id, { request });
    const objection = this.#objection(unit)?.message.replace(/\.$/, "") ?? null;
    this.tell(unit.id, { type: "admit", facts: { objection, queued: this.room(0).queued } });
  }

  /** A controller that was restored from a backup has lost the news of a unit's end. A stop gets it again. */
  #askedToStop(from: Contact, id: string): void {
    const { post } = this.#parts;
    const found = this.#core.runtime.actors.of(unitChart, id);
    const unit = found && this.concerns(from, found) ? found : undefined;
    if (unit && !unit.ended) this.stop(id, from.name);
    else if (post.isFlooding(from)) return;
    else if (unit) this.#sendEnding(unit, from);
    else post.send("news", from, bareEnding(id, "failed", "the box no longer knows it"));
  }

  #sendEnding(unit: Unit, to: Address): void {
    const { head, reason } = unit.context;
    const outcome = stateOfUnit(unit);
    if (hasEnded(outcome))
      this.#parts.post.send("news", to, {
        type: "finished",
        unit: unit.id,
        outcome,
        head,
        reason,
        text: this.reportOf(unit),
      });
  }

  #objection(unit: Unit): Refusal | null {
    const grant = this.#parts.rules.grantOf(ownerOf(unit));
    if (grant instanceof Refusal) return grant;
    const place = this.#parts.checkouts.placeOf(unit.context.worktree, unit.context.folder);
    if (grant.folders.some((folder) => covers(folder, place))) return null;
    return new Refusal("not-allowed", `the box's policy does not let this computer dispatch into ${place}.`);
  }

  /** A policy that cannot be read demotes nobody: a typing error must not end a night's work. */
  #review(): void {
    for (const unit of this.living()) {
      const objection = this.#objection(unit);
      if (objection && objection.code !== "no-policy") this.tell(unit.id, { type: "revoke" });
    }
    this.#offerSlot();
  }

  /** To one unit at a time, which offers the next when it moves. A controller with fewer at work goes first. */
  #offerSlot(): void {
    const queued = this.living().filter(({ active }) => active.has("queued"));
    const policy = queued.length > 0 && this.#parts.rules.policy();
    if (!policy || policy instanceof Refusal) return;
    const launched = this.living().filter(({ active }) => active.has("launched"));
    const held = ({ context }: Unit): number =>
      launched.filter((other) => other.context.controller === context.controller).length;
    const [next] = queued.sort((a, b) => held(a) - held(b) || a.createdAt - b.createdAt);
    if (!next) return;
    // The policy may have changed since it was queued, and the watcher may not have said so yet.
    if (this.#objection(next)) this.tell(next.id, { type: "revoke" });
    else this.tell(next.id, { type: "slot", facts: this.room(policy.slots) });
  }

  #moved(before: Unit, unit: Unit): void {
    const { transaction } = this.#core.runtime;
    const { id } = unit;
    const has = (state: string): boolean => unit.active.has(state) && !before.active.has(state);
    const send = (news: Parcel<"news">): void => this.#parts.post.send("news", ownerOf(unit), news);
    if (has("queued")) send({ type: "queued", unit: id });
    if (has("launched")) send({ type: "started", unit: id });
    if (has("ended")) {
      this.#sendEnding(unit, ownerOf(unit));
      this.#ended.put(id, id);
      for (const old of this.#ended.list().slice(0, -endedKept)) this.#texts.delete(old);
      this.#ended.trim(endedKept);
    }
    // After the commit, so that each offer is counted against the slots as they then are.
    if (stateOfUnit(unit) !== stateOfUnit(before) || has("queued"))
      transaction.afterCommit(() => transaction.insist(() => this.#offerSlot()));
  }
}

const isSame = (a: Address, b: Address): boolean => a.team === b.team && a.device === b.device;
