import { dispatchChart } from "../../machines/box/dispatch.ts";
import { relayedChart, relayedFrom, relayedKey } from "../../machines/box/relayed.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import type { Answer } from "../../machines/queue/item.ts";
import type { Contact, Contacts } from "../link/ports.ts";
import type { Items, Topic } from "../queue/items.ts";
import { newId } from "../runtime/new-id.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { BoxMail } from "./box-mail.ts";
import { mostPerBox, PacedItems } from "./paced-items.ts";
import type { Parcel } from "./parcels.ts";

interface Parts {
  contacts: Contacts;
  post: BoxMail;
  items: Items;
  isAdminOf(team: string): boolean;
}

const topicName = "box";

/** As it would be typed, so that the box reads it against its own item. */
function givenFor(answer: Answer): Parcel<"answer">["given"] {
  if (answer.verdict === "edit") return { edit: answer.command };
  if (answer.verdict === "reply") return { reply: answer.text };
  if (answer.verdict === "pick") return { pick: answer.picks };
  return { answer: answer.verdict === "deny" && answer.reason ? `deny: ${answer.reason}` : answer.verdict };
}

/** On a controller or an admin: boxes' questions and notices, in the ordinary queue. */
export class RelayedItems {
  readonly #runtime: Runtime;
  readonly #items: Items;
  readonly #topic: Topic;

  constructor(runtime: Runtime, { contacts, post, items, isAdminOf }: Parts) {
    const { actors } = runtime;
    this.#runtime = runtime;
    this.#items = items;
    this.#topic = items.topic(topicName, (outcome, { context: { key } }) => {
      const relayed = actors.of(relayedChart, key);
      if (!relayed) return;
      const { team, box, item } = relayed.context;
      post.send("answer", { team, device: box }, { item, given: givenFor(outcome) });
      runtime.tell(relayedChart, key, { type: "answered" });
    });
    post.keepSending("answer", () => true);
    const paced = new PacedItems(runtime, (from, parcel) => this.raise(from, parcel));
    post.on("item", (from, parcel) => {
      const isOurs = actors.of(dispatchChart, parcel.unit)?.context.box === from.device;
      if (isOurs || isAdminOf(from.team)) paced.offer(from, parcel);
    });
    post.on("withdrawal", (from, { item }) => {
      paced.withdraw(from, item);
      this.#withdraw(from, item);
    });
    contacts.onChange((parted) => {
      for (const box of parted) paced.withdrawAll(box);
      for (const { team, device } of parted)
        for (const { id, context } of actors.living(relayedChart, relayedFrom(device)))
          if (context.team === team && !this.#isNotice(id)) runtime.tell(relayedChart, id, { type: "parted" });
    });
    runtime.onStep(itemChart, ({ actor: { id, active, context } }) => {
      if (context.topic !== topicName || !active.has("closed.dismissed")) return;
      runtime.tell(relayedChart, context.key, { type: "dismissed" });
      runtime.tell(itemChart, id, { type: "withdraw" });
    });
  }

  raise(from: Contact, { item, name, kind, request }: Omit<Parcel<"item">, "unit">): void {
    const { actors } = this.#runtime;
    this.#withdraw(from, item);
    const open = actors.living(relayedChart, relayedFrom(from.device));
    // Where nobody clears the queue, old notices make room for a question.
    const oldest = open.length >= mostPerBox && (open.find(({ id }) => this.#isNotice(id)) ?? open[0]);
    if (oldest) this.#runtime.tell(relayedChart, oldest.id, { type: "withdrawn" });
    const context = {
      team: from.team,
      box: from.device,
      item,
      name: `${name} on ${from.name}`,
      workspace: from.folder,
    };
    const { id } = this.#runtime.create(relayedChart, newId("b"), context);
    this.#topic.raise({ key: id, actor: id, kind, ...request });
  }

  #withdraw({ device: box }: Contact, item: string): void {
    const relayed = this.#runtime.actors.holder(relayedKey({ box, item }));
    if (relayed) this.#runtime.ask(relayedChart, relayed.id, { type: "withdrawn" });
  }

  #isNotice(relayed: string): boolean {
    return this.#items.of(relayed).every(({ context }) => context.takes.length === 0);
  }
}
