import { type ClaimContext, type ClaimEvent, claimChart, claimGroup } from "../../machines/claims/claim.ts";
import { covers, listResources, type Resource } from "../../machines/claims/resource.ts";
import { theBoss } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Core } from "../core.ts";
import { newId } from "../runtime/new-id.ts";
import type { Change } from "../runtime/runtime.ts";
import { type Claim, claimsOf, isHeld, judge, mayBeInTheWay, rivalsOf, sharedPart } from "./clashes.ts";

export const bossHolder = "boss";
const maxPerHolder = 200;

export interface ClaimNews {
  kind: "granted" | "queued" | "released" | "refused" | "collision";
  workspace: string | null;
  /** The agent that it is about; null for the boss. */
  by: string | null;
  text: string;
}

const holderNews = {
  granted: "You now hold what you waited for",
  refused: "Your wait became a deadlock and was ended. Release what you hold, then claim it all in one call",
  revoked: "The boss took this claim from you",
};

const isConcerned = (claim: Claim, { holder, resources }: ClaimContext): boolean =>
  claim.context.holder === holder || sharedPart(claim, resources).length > 0;

/** Grants, queues and ends claims. No model is asked. */
export class Claims {
  readonly #core: Core;
  readonly #listeners: ((news: ClaimNews) => void)[] = [];
  /** Claims that were granted, cut or ended. Null stands for one that only waits for somebody new. */
  #changed: (ClaimContext | null)[] = [];

  constructor(core: Core) {
    const { runtime, mail } = core;
    this.#core = core;
    runtime.onEffect(claimChart, "holder.tell", ({ news }, { context: { holder, resources, workspace } }) => {
      if (holder === bossHolder || runtime.actors.get(holder)?.ended) return;
      mail.notify(holder, `${holderNews[news]}: ${listResources(resources, workspace)}.`, { wakes: true });
    });
    runtime.onStep(claimChart, (change) => this.#stepped(change));
    runtime.onRecovery(claimChart, ({ context }) => this.#advanceQueue(context));
    runtime.onAnyStep(({ before, actor }) => {
      if (!actor.ended || before?.ended) return;
      // Waits first, or ending a held claim could grant one of them to the dead.
      const own = claimsOf(runtime.actors, actor.id).sort((a, b) => Number(isHeld(a)) - Number(isHeld(b)));
      for (const { id } of own) runtime.tell(claimChart, id, { type: "holderEnded" });
    });
  }

  /** Told inside the transaction. */
  onNews(listener: (news: ClaimNews) => void): void {
    this.#listeners.push(listener);
  }

  announce(news: ClaimNews): void {
    for (const listener of this.#listeners) listener(news);
  }

  nameOf(holder: string): string {
    return holder === bossHolder ? theBoss.name : (this.#core.runtime.actors.get(holder)?.about.name ?? holder);
  }

  /** Asking again for what one has, or waits for, changes nothing. Returns the claim that decides the answer. */
  take(holder: string, workspace: string | null, wanted: readonly Resource[]): Claim {
    const { runtime } = this.#core;
    if (runtime.actors.get(holder)?.ended) throw new Refusal("ended", "you have left the net, and can hold nothing.");
    const own = claimsOf(runtime.actors, holder);
    const covering = (resource: Resource): Claim | undefined =>
      own.find(({ context }) => context.resources.some((mine) => covers(mine, resource)));
    const pending = wanted.map(covering).find((claim) => claim && !isHeld(claim));
    const resources = [...new Set(wanted)].filter((resource) => !covering(resource));
    if (resources.length === 0) return pending ?? (wanted.map(covering)[0] as Claim);
    if (own.reduce((sum, { context }) => sum + context.resources.length, resources.length) > maxPerHolder)
      throw new Refusal("too-many-claims", `one agent claims at most ${maxPerHolder} things. Claim their folder.`);
    const id = newId("c");
    const line = this.#waiting();
    const turn = (line.at(-1)?.context.turn ?? 0) + 1;
    const asked = runtime.create(claimChart, id, { id, holder, workspace, resources, turn });
    const claim = runtime.ask(claimChart, id, this.#check(asked, new Set(line.map((earlier) => earlier.id))));
    return isHeld(claim) ? (pending ?? claim) : claim;
  }

  /** Gives up what lies within `resources`, or everything. Returns what went. */
  release(holder: string, resources: readonly Resource[] | "all"): Resource[] {
    const { runtime } = this.#core;
    return claimsOf(runtime.actors, holder).flatMap(({ id, context }) => {
      const going = context.resources.filter(
        (own) => resources === "all" || resources.some((resource) => covers(resource, own)),
      );
      if (going.length > 0) runtime.tell(claimChart, id, { type: "release", resources: going });
      return going;
    });
  }

  /** Others' claims that touch `resources`, each as a sentence. */
  clashes(holder: string, resources: readonly Resource[], workspace: string | null): string[] {
    return rivalsOf(this.#core.runtime.actors, holder, resources).map((rival) => {
      const what = listResources(sharedPart(rival, resources), workspace);
      return `${this.nameOf(rival.context.holder)} ${isHeld(rival) ? "holds" : "waits for"} ${what}`;
    });
  }

  /** Longest wait first. */
  #waiting(): Claim[] {
    return this.#core.runtime.actors
      .living(claimChart, claimGroup.waiting)
      .sort((a, b) => a.context.turn - b.context.turn);
  }

  #check(claim: Claim, earlier: ReadonlySet<string>): Extract<ClaimEvent, { type: "check" }> {
    const { waitsFor, cycle } = judge(this.#core.runtime.actors, claim, earlier);
    return { type: "check", waitsFor, facts: { cycle: cycle?.map((holder) => this.nameOf(holder)) ?? null } };
  }

  /** Judges again those whom a step concerns. Each step among them calls this once more. */
  #advanceQueue(changed: ClaimContext | null): void {
    const isNested = this.#changed.length > 0;
    this.#changed.push(changed);
    if (isNested) return;
    try {
      for (const [index, next] of this.#changed.entries()) {
        if (next) this.#walkQueue((claim) => isConcerned(claim, next));
        // Any wait, on whatever, can close a ring through one who only stands in line.
        if (index === this.#changed.length - 1)
          this.#walkQueue((claim) => mayBeInTheWay(this.#core.runtime.actors, claim));
      }
    } finally {
      this.#changed = [];
    }
  }

  /** Each waiter is judged after the step of the one before it, so they are asked and not told. */
  #walkQueue(isDue: (claim: Claim) => boolean): void {
    const earlier = new Set<string>();
    for (const claim of this.#waiting()) {
      try {
        if (isDue(claim)) this.#core.runtime.ask(claimChart, claim.id, this.#check(claim, earlier));
      } catch (error) {
        // The chart has told the waiter; the one who released is not to blame.
        if (!(error instanceof Refusal)) throw error;
      }
      earlier.add(claim.id);
    }
  }

  #stepped({ before, actor, event, step }: Change<ClaimContext, ClaimEvent>): void {
    if (!before) return;
    const { holder, workspace, waitsFor } = actor.context;
    const say = (kind: ClaimNews["kind"], verb: string, rest = ""): void => {
      const what = listResources(event.type === "release" ? event.resources : actor.context.resources, workspace);
      const by = holder === bossHolder ? null : holder;
      this.announce({ kind, workspace, by, text: `${this.nameOf(holder)} ${verb} ${what}${rest}` });
    };
    if (step.refusal) say("refused", "was refused", ", to avoid a deadlock");
    else if (event.type !== "check") say("released", event.type === "release" ? "released" : "lost");
    else if (isHeld(actor)) say("granted", "holds");
    else if (before.active.has("open.asked"))
      say("queued", "waits for", `, behind ${waitsFor.map((other) => this.nameOf(other)).join(", ")}`);
    const onlyWaits = event.type === "check" && actor.active.has("open.waiting");
    this.#advanceQueue(onlyWaits ? null : before.context);
  }
}
