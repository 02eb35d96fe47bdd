import { existsSync } from "node:fs";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Delivery, wakesNow } from "../src/protocol/agent-types.ts";
import { pauseMs } from "../src/protocol/back-off.ts";
import { type ActivityReporter, busyRetryMs } from "./activity.ts";
import { idsIn, mailMessage } from "./mail-entries.ts";
import type { Membership } from "./membership.ts";
import { hasRoomFor, mendSession, removeFailedWrite } from "./mend-session.ts";

/** On a full disk pi cannot store a message, and each try at one that wakes is a failed run. */
const unstoredRetry = { firstMs: busyRetryMs, longestMs: 30_000 };

const goOnMessage = {
  customType: "straw-boss-disk",
  content: "sb: the disk was full, and your answer was lost. Go on with the messages above.",
  display: false,
};

const isConversation = (entry: SessionEntry): boolean =>
  entry.type === "message" && (entry.message.role === "user" || entry.message.role === "assistant");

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
  /** pi keeps a new session in memory until its conversation begins. A file that it failed to fill proves nothing. */
  #isWritten: boolean;
  /** A message woke a new session, and pi could not save it with the answer. */
  #isAnswerLost = false;
  #unstoredTries = 0;
  #retry: NodeJS.Timeout | undefined;

  constructor(membership: Membership, activity: ActivityReporter) {
    const { pi } = membership;
    this.#membership = membership;
    this.#activity = activity;
    const file = membership.context.sessionManager.getSessionFile();
    this.#isWritten = !file || existsSync(file);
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
        this.#takeBack([...this.#injected]);
        this.#mend();
        this.#isAnswerLost =
          !aborted &&
          !this.#isWritten &&
          [...this.#open.values()].some(({ id, wakes }) => wakes && this.#inSession.has(id));
        if (this.#isAnswerLost) this.#retryLater();
        activity.settled(aborted, () => this.#injectWhileIdle());
      }),
    );
  }

  /** Tells the server which messages are in the session file. */
  confirm(): void {
    if (this.#open.size === 0 || !this.#membership.line.connected) return;
    this.#readSession();
    const ids = [...this.#open.keys()].filter((id) => this.#inSession.has(id));
    if (ids.length === 0 || !this.#isWritten) return;
    for (const id of ids) this.#open.delete(id);
    // The server set the last report aside if it still counted these as unread.
    const reportAgain = (): void => {
      if (this.#activity.activity !== "working") this.#activity.report();
    };
    this.#membership.tell("agent.delivered", () => ({ ids }), reportAgain);
  }

  #mend(): boolean {
    const { sessionManager } = this.#membership.context;
    if (!this.#isWritten) this.#readSession();
    if (!this.#isWritten) removeFailedWrite(sessionManager);
    return mendSession(sessionManager.getSessionFile());
  }

  #goOnOnceThereIsRoom(): void {
    const { pi, context } = this.#membership;
    if (this.#retry) return;
    if (context.isIdle() && this.#mend() && hasRoomFor(context.sessionManager)) {
      this.#isAnswerLost = false;
      pi.sendMessage(goOnMessage, { triggerTurn: true });
    } else this.#retryLater();
  }

  #readSession(): void {
    const entries = this.#membership.context.sessionManager.getEntries();
    for (const entry of entries.slice(this.#entriesRead)) {
      for (const id of idsIn(entry)) this.#inSession.add(id);
      this.#isWritten ||= isConversation(entry);
    }
    this.#entriesRead = entries.length;
  }

  #waiting(): Delivery[] {
    if (this.#open.size === 0 || !this.#membership.profile.position) return [];
    this.#readSession();
    return [...this.#open.values()].filter(({ id }) => !this.#inSession.has(id) && !this.#injected.has(id));
  }

  #injectWhileIdle(): void {
    if (this.#isAnswerLost) {
      this.#goOnOnceThereIsRoom();
      return;
    }
    const { activity } = this.#activity;
    // pi calls itself idle while other extensions still hear that its run has settled, and we have not yet.
    const waiting = activity === "working" || (this.#retry && this.#unstoredTries > 0) ? [] : this.#waiting();
    if (waiting.length > 0 && this.#membership.context.isIdle() && this.#mend()) {
      const wakes = waiting.some((delivery) => wakesNow(delivery, activity === "interrupted"));
      this.#inject(waiting, wakes);
      if (!wakes) this.#takeBack(waiting.map(({ id }) => id));
    } else if (waiting.length > 0) this.#retryIn(busyRetryMs);
    this.confirm();
  }

  /** pi has had its chance to store these. Those that it has not are tried again, ever more slowly. */
  #takeBack(ids: string[]): void {
    if (ids.length === 0) return;
    this.#readSession();
    for (const id of ids) this.#injected.delete(id);
    if (ids.every((id) => this.#inSession.has(id))) this.#unstoredTries = 0;
    else this.#retryLater();
  }

  #retryLater(): void {
    this.#retryIn(pauseMs(unstoredRetry, this.#unstoredTries++));
  }

  #retryIn(ms: number): void {
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => {
      this.#retry = undefined;
      this.#membership.guarded(() => this.#injectWhileIdle());
    }, ms).unref();
  }

  #inject(deliveries: Delivery[], triggerTurn: boolean): void {
    if (deliveries.length === 0) return;
    const ids = deliveries.map(({ id }) => id);
    for (const id of ids) this.#injected.add(id);
    const content = deliveries.map((delivery) => delivery.content).join("\n\n");
    this.#membership.pi.sendMessage(mailMessage(content, ids), { triggerTurn });
  }
}
