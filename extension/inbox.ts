import { existsSync } from "node:fs";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Delivery } from "../src/protocol/agent-types.ts";
import type { ActivityReporter } from "./activity.ts";
import type { Membership } from "./membership.ts";
import { mendSession } from "./mend-session.ts";

const customType = "straw-boss";
/** Compaction leaves pi busy without a run, and ends with no event that says it is idle again. */
const busyRetryMs = 200;

function idsIn(entry: SessionEntry): string[] {
  if (entry.type !== "custom_message" || entry.customType !== customType) return [];
  return (entry.details as { ids?: string[] } | undefined)?.ids ?? [];
}

/**
 * Puts the server's messages into the session: once each, in order. The session file is the record.
 * Messages never enter pi's steering queue: it gives one per turn, Escape empties it, and an RPC abort does not.
 */
export class Inbox {
  readonly #membership: Membership;
  readonly #activity: ActivityReporter;
  /** Not yet confirmed to the server, in order. */
  readonly #open = new Map<string, Delivery>();
  /** Handed to pi, and not yet seen in the session. */
  readonly #injected = new Set<string>();
  readonly #inSession = new Set<string>();
  #entriesRead = 0;

  constructor(membership: Membership, activity: ActivityReporter) {
    const { pi } = membership;
    this.#membership = membership;
    this.#activity = activity;
    membership.onPush("messages", (deliveries) => {
      for (const delivery of deliveries) this.#open.set(delivery.id, delivery);
      this.#injectWhileIdle();
    });
    membership.on("profile", () => this.#injectWhileIdle());
    membership.untilEnd(
      pi.on("turn_end", ({ outcome, toolResults }, { signal }) => {
        if (outcome !== "completed" || signal?.aborted) return undefined;
        const waiting = this.#waiting().filter(({ followUp }) => !followUp || toolResults.length === 0);
        // pi appends them as this turn ends. After the final answer only a message that wakes is worth another.
        this.#inject(waiting, false);
        return waiting.some(({ wakes }) => wakes) ? { continue: true } : undefined;
      }),
      pi.on("turn_start", () => this.confirm()),
      // pi stores a message after its handlers have run.
      pi.on("message_end", () => {
        this.#mend();
        if (this.#open.size > 0) setImmediate(() => membership.guarded(() => this.confirm()));
      }),
      pi.on("agent_settled", ({ aborted }) => {
        this.confirm();
        this.#injected.clear();
        activity.settled(aborted);
        setImmediate(() => membership.guarded(() => this.#injectWhileIdle()));
      }),
    );
  }

  /** Tells the server which messages are in the session file. */
  confirm(): void {
    if (this.#open.size === 0 || !this.#membership.line.connected) return;
    this.#readSession();
    const file = this.#membership.context.sessionManager.getSessionFile();
    const ids = [...this.#open.keys()].filter((id) => this.#inSession.has(id));
    // pi writes no file until the conversation has begun.
    if (ids.length === 0 || (file && !existsSync(file))) return;
    for (const id of ids) this.#open.delete(id);
    // The server set the last report aside if it still counted these as unread.
    const reportAgain = (): void => {
      if (this.#activity.activity !== "working") this.#activity.report();
    };
    this.#membership.tell("agent.delivered", () => ({ ids }), reportAgain);
  }

  #mend(): boolean {
    return mendSession(this.#membership.context.sessionManager.getSessionFile());
  }

  #readSession(): void {
    const entries = this.#membership.context.sessionManager.getEntries();
    for (const entry of entries.slice(this.#entriesRead)) for (const id of idsIn(entry)) this.#inSession.add(id);
    this.#entriesRead = entries.length;
  }

  #waiting(): Delivery[] {
    if (this.#open.size === 0 || !this.#membership.profile.position) return [];
    this.#readSession();
    return [...this.#open.values()].filter(({ id }) => !this.#inSession.has(id) && !this.#injected.has(id));
  }

  #injectWhileIdle(): void {
    const { activity } = this.#activity;
    // pi calls itself idle while other extensions still hear that its run has settled, and we have not yet.
    const waiting = activity === "working" ? [] : this.#waiting();
    const { context } = this.#membership;
    if (context.isIdle() && (waiting.length === 0 || this.#mend())) {
      this.#inject(
        waiting,
        waiting.some(({ wakes, liftsEscape }) => wakes && (liftsEscape || activity !== "interrupted")),
      );
    } else if (waiting.length > 0) {
      setTimeout(() => this.#membership.guarded(() => this.#injectWhileIdle()), busyRetryMs).unref();
    }
    this.confirm();
  }

  #inject(deliveries: Delivery[], triggerTurn: boolean): void {
    if (deliveries.length === 0) return;
    const ids = deliveries.map(({ id }) => id);
    for (const id of ids) this.#injected.add(id);
    const content = deliveries.map((delivery) => delivery.content).join("\n\n");
    this.#membership.pi.sendMessage({ customType, content, display: true, details: { ids } }, { triggerTurn });
  }
}
