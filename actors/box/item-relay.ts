import { outcomeText } from "../../machines/box/texts.ts";
import { unitChart } from "../../machines/box/unit-chart.ts";
import type { UnitView } from "../../machines/box/views.ts";
import { theOperator } from "../../machines/message.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import type { Request } from "../../machines/queue/item.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Address, Contact, Contacts } from "../link/ports.ts";
import type { Item, Items, Topic } from "../queue/items.ts";
import type { Listing } from "../queue/listing.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Timer } from "../runtime/timers.ts";
import type { BoxMail } from "./box-mail.ts";
import { clipped, longestText, type Parcel } from "./parcels.ts";
import type { Rules } from "./ports.ts";
import type { Unit, Units } from "./units.ts";

interface Parts {
  units: Units;
  rules: Rules;
  contacts: Contacts;
  post: BoxMail;
  items: Items;
  listing: Listing;
  viewOf(unit: Unit): UnitView;
}

/** Who has an item in its queue. */
interface Shown {
  item: string;
  to: Address[];
}

const faultTopic = "box-policy";
const backlogLookMs = 60_000;

const isAmong = (list: readonly Address[], { team, device }: Address): boolean =>
  list.some((other) => other.team === team && other.device === device);

/** What cannot be shown in full cannot be allowed from afar. */
function fitted({ text, questions, command, takes }: Request): Request {
  if (JSON.stringify([text, questions, command]).length <= longestText) return { text, questions, command, takes };
  return { text: clipped(text), questions: [], command: null, takes: takes.filter((verdict) => verdict === "deny") };
}

/** On a box: puts the items of its queue into the queues of those whom they concern, and takes their answers. */
export class ItemRelay {
  readonly #runtime: Runtime;
  readonly #parts: Parts;
  readonly #shown: Collection<Shown>;
  readonly #fault: Topic;
  readonly #backlog: Timer<string>;

  constructor(runtime: Runtime, parts: Parts) {
    const { units, rules, post, items, contacts } = parts;
    this.#runtime = runtime;
    this.#parts = parts;
    this.#shown = runtime.collection("box-shown");
    this.#fault = items.topic(faultTopic, () => {});
    const deadline = runtime.timers.topic<string>("box-dialog", (id) =>
      runtime.tell(itemChart, id, { type: "auto.on" }),
    );
    this.#backlog = runtime.timers.topic<string>("box-backlog", (id) => this.#show(items.get(id)));
    if (!rules.isBox) return;

    const isShown = (to: Address, { item }: { item: string }): boolean => isAmong(this.#shown.get(item)?.to ?? [], to);
    post.keepSending("item", isShown);
    post.keepSending("withdrawal", (to, parcel) => !isShown(to, parcel));
    post.on("answer", (from, answer) => this.#answered(from, answer));
    rules.onChange(() => runtime.transaction.insist(() => this.#review()));
    // A device that comes back has forgotten what it was shown.
    contacts.onChange((parted) => {
      for (const { item, to } of this.#shown.list())
        this.#record(
          item,
          to.filter((one) => !isAmong(parted, one)),
        );
    });
    runtime.onStep(itemChart, ({ before, actor }) => {
      if (before && before.ended === actor.ended) return;
      this.#show(actor);
      if (actor.context.inAuto !== "refuse" || !units.of(actor.context.actor)) return;
      // A dialog holds up its pi and offers no way round, so one that nobody answers is denied, as in auto mode.
      const policy = rules.policy();
      if (actor.ended) deadline.clear(actor.id);
      else deadline.set(actor.id, policy instanceof Refusal ? 0 : policy.dialogSeconds * 1000, actor.id);
    });
    runtime.onStep(unitChart, ({ before, actor }) => actor.ended && !before?.ended && this.#tellAdmins(actor));
  }

  #review(): void {
    const policy = this.#parts.rules.policy();
    if (policy instanceof Refusal) this.#fault.raise({ key: "", actor: null, kind: "failed", text: policy.message });
    else this.#fault.withdraw("");
    for (const item of this.#parts.items.open()) this.#show(item);
  }

  #concerns(who: Contact, { context }: Item): boolean {
    const { units, rules } = this.#parts;
    if (context.topic === faultTopic) return rules.isAdmin(who);
    const grant = rules.grantOf(who);
    if (grant instanceof Refusal) return false;
    const unit = units.of(context.actor);
    // A unit's main that has come to rest is closed, and its report is the notice.
    if (unit) return context.kind !== "idle" && units.concerns(who, unit);
    if (!grant.isAdmin || grant.operates !== "all") return false;
    // What belongs to no project, such as a budget, may name any of them.
    const asker = this.#runtime.actors.get(context.actor ?? "");
    if (asker?.about.workspace) return grant.refusalToOperate(asker) === null;
    return this.#parts.contacts.all().every(({ team }) => team === who.team);
  }

  #show(item: Item): void {
    const { contacts, post, units, listing } = this.#parts;
    const had = this.#shown.get(item.id)?.to ?? [];
    const concerned = item.ended ? [] : contacts.all().filter((contact) => this.#concerns(contact, item));
    // One that is away gets what is still open once it has caught up, and not all that came and went.
    const due = concerned.filter((contact) => isAmong(had, contact) || !post.isFlooding(contact));
    if (due.length < concerned.length) this.#backlog.set(item.id, backlogLookMs, item.id);
    else this.#backlog.clear(item.id);
    for (const one of had) if (!isAmong(due, one)) post.send("withdrawal", one, { item: item.id });
    for (const one of due.filter((contact) => !isAmong(had, contact))) {
      const view = listing.view(item);
      const unit = units.of(item.context.actor);
      const name = !unit || item.context.actor === unit.context.main ? view.name : nameIn(unit, view.name);
      post.send("item", one, { item: item.id, unit: unit?.id ?? null, name, kind: view.kind, request: fitted(view) });
    }
    this.#record(item.id, due);
  }

  #record(item: string, shownTo: readonly Address[]): void {
    const to = shownTo.map(({ team, device }) => ({ team, device }));
    if (to.length > 0) this.#shown.put(item, { item, to });
    else this.#shown.delete(item);
  }

  /** An answer that is not taken has closed the item in its sender's queue, so there it is raised again. */
  #answered(from: Contact, { item: id, given }: Parcel<"answer">): void {
    const item = this.#runtime.actors.of(itemChart, id);
    if (!item || item.ended) return;
    this.#record(
      id,
      (this.#shown.get(id)?.to ?? []).filter((one) => !isAmong([from], one)),
    );
    try {
      if (this.#concerns(from, item)) this.#parts.items.answer(id, given, theOperator(from.name));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    this.#show(this.#parts.items.get(id));
  }

  /** Its controller makes its own notice, once git there has found the branch. */
  #tellAdmins(unit: Unit): void {
    const { units, contacts, post, viewOf } = this.#parts;
    const view = viewOf(unit);
    const why = view.reason && `The reason: ${view.reason}.`;
    const summary = [outcomeText(view), `It was dispatched by ${view.controller.name}.`, why].filter(Boolean).join(" ");
    const request = {
      text: clipped(`${summary}\n\n${units.reportOf(unit)}`.trim()),
      questions: [],
      command: null,
      takes: [],
    };
    const kind = view.state === "failed" || unit.context.outcome === "revoked" ? "failed" : "idle";
    for (const contact of contacts.all()) {
      if (view.state === "refused" || contact.device === view.controller.device || !units.concerns(contact, unit))
        continue;
      post.send("item", contact, { item: unit.id, unit: unit.id, name: view.label, kind, request });
    }
  }
}

const nameIn = ({ about, context: { label } }: Unit, name: string): string =>
  name === about.name ? label : `${name} of ${label}`;
