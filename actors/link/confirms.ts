import * as z from "zod";
import { type ConfirmContext, confirmChart, confirmHeading } from "../../machines/link/confirm.ts";
import type { ConfirmView } from "../../machines/link/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Letters } from "./letters.ts";
import type { Address, Contact, Contacts, Post } from "./ports.ts";
import type { Teammates } from "./teammates.ts";

export type Confirm = Actor<ConfirmContext>;

/** What a confirm is about, beyond its context. */
export interface Matter {
  /** All of the arguments, as they are shown. */
  text: string;
  /** The other computer, for a confirm that both can answer. */
  peer?: Address;
  /** A tool call's id, or a forwarded confirm's id where it was opened. */
  key?: string;
  /** What a request does once it is allowed. */
  input?: unknown;
}

const forwardedPerDevice = 20;
const idField = z.string().max(40);
const openSchema = z.object({
  id: idField,
  letter: idField,
  act: z.string().regex(/^[\w.-]{1,100}$/),
  text: z.string(),
  ms: z.int().min(1).max(86_400_000),
});
const answerSchema = z.object({ id: idField, allow: z.boolean() });

const isSame = (a: Address | undefined, b: Address): boolean => a?.team === b.team && a.device === b.device;

/** Whatever on the link needs a yes: an ally run's call, one that a teammate forwards, and an agent's request. */
export class Confirms {
  readonly #runtime: Runtime;
  readonly #matters: Collection<Matter>;
  readonly #forward: (to: Address, body: z.output<typeof openSchema>) => void;

  constructor(runtime: Runtime, parts: { post: Post; contacts: Contacts; letters: Letters; teammates: Teammates }) {
    const { post, contacts, letters, teammates } = parts;
    this.#runtime = runtime;
    this.#matters = runtime.collection("link-confirm");
    this.#forward = post.carry({
      name: "confirm-open",
      schema: openSchema,
      receive: (from, forwarded) => letters.sentTo(from, forwarded.letter) && this.#openForwarded(from, forwarded),
    });
    const sendAnswer = post.carry({
      name: "confirm-answer",
      schema: answerSchema,
      receive: (from, { id, allow }) => {
        if (!this.#sharedWith(from, "call").some((confirm) => confirm.id === id)) return;
        runtime.tell(confirmChart, id, { type: "peerAnswer", allow, facts: { trust: teammates.trustOf(from.device) } });
      },
    });
    const sendClose = post.carry({
      name: "confirm-close",
      schema: idField,
      receive: (from, key) =>
        this.#withdraw(this.#sharedWith(from, "forwarded").filter((one) => this.matterOf(one).key === key)),
    });
    runtime.onEffect(confirmChart, "confirm.close", (_, confirm) => {
      const { id, context, active } = confirm;
      const { peer, key = "" } = this.matterOf(confirm);
      this.#matters.delete(id);
      if (!peer) return;
      if (context.kind === "call") sendClose(peer, id);
      else if (!active.has("ended.withdrawn")) sendAnswer(peer, { id: key, allow: active.has("ended.allowed") });
    });
    runtime.onAnyStep(({ before, actor }) => {
      if (actor.ended && before && !before.ended) this.#withdraw(this.of(actor.id));
    });
    contacts.onChange((parted) => this.#withdraw(parted.flatMap((from) => this.#sharedWith(from, "forwarded"))));
  }

  open(context: ConfirmContext, matter: Matter): Confirm {
    const id = newId("ok");
    this.#matters.put(id, matter);
    return this.#runtime.create(confirmChart, id, context);
  }

  /** Lets the computer that sent a letter answer too. */
  forward(confirm: Confirm, to: Address, letter: string): void {
    const { id, context } = confirm;
    const matter = this.matterOf(confirm);
    this.#matters.put(id, { ...matter, peer: { team: to.team, device: to.device } });
    this.#forward(to, { id, letter, act: context.act, text: matter.text, ms: context.ms });
  }

  /** Those of one run or agent that have not ended. */
  of(parent: string): Confirm[] {
    return this.#runtime.actors.living(confirmChart, groupOf.parent(parent));
  }

  matterOf({ id }: { id: string }): Matter {
    return this.#matters.get(id) ?? { text: "" };
  }

  fullText(confirm: Confirm): string {
    return `${confirmHeading(confirm.context)}:\n${this.matterOf(confirm).text}`;
  }

  list(): ConfirmView[] {
    return this.#runtime.actors.living(confirmChart).flatMap((confirm) => {
      const { kind, from, ms } = confirm.context;
      const view = { id: confirm.id, kind, from, text: this.fullText(confirm), expiresAt: confirm.createdAt + ms };
      return confirm.active.has("open") ? [view] : [];
    });
  }

  answer(id: string, verdict: "allow" | "deny"): void {
    if (!this.#runtime.actors.of(confirmChart, id)) throw new Refusal("no-confirm", `no confirm has the id ${id}.`);
    this.#runtime.ask(confirmChart, id, { type: verdict });
  }

  #openForwarded(from: Contact, { id, act, text, ms }: z.output<typeof openSchema>): void {
    if (this.#sharedWith(from, "forwarded").length >= forwardedPerDevice) return;
    const peer = { team: from.team, device: from.device };
    this.open({ kind: "forwarded", parent: null, from: from.name, act, ms }, { text, peer, key: id });
  }

  #sharedWith(other: Address, kind: ConfirmContext["kind"]): Confirm[] {
    const living = this.#runtime.actors.living(confirmChart);
    return living.filter((confirm) => confirm.context.kind === kind && isSame(this.matterOf(confirm).peer, other));
  }

  #withdraw(confirms: readonly Confirm[]): void {
    for (const { id } of confirms) this.#runtime.tell(confirmChart, id, { type: "withdraw" });
  }
}
