import type { Decision, ReportedItem } from "../../machines/auto/report.ts";
import { oneLine } from "../../machines/one-line.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import { isBlocking, type QueueItem } from "../../machines/queue/item.ts";
import { bounded } from "../bounded.ts";
import type { Core } from "../core.ts";
import type { Item } from "../queue/items.ts";
import type { Listing } from "../queue/listing.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";

export interface Towers {
  /** Wakes the asker's tower, if it has a memory to decide by. Returns the message's id. */
  ask(asker: Actor, question: QueueItem): string | null;
}

export interface TowerReply {
  /** The ids of the messages that it answers. */
  answers: readonly string[];
  text: string;
  basis: { id: string; text: string } | null;
}

const recordsKept = 5000;
const lineLength = 300;

const reported = ({ id, name, kind, text }: QueueItem, at: number): ReportedItem => ({
  at,
  id,
  name,
  kind,
  text: oneLine(text, lineLength),
});

/** What auto mode did in the boss's place: it hands questions to towers, and keeps the facts for the report. */
export class AutoRecord {
  readonly #core: Core;
  readonly #listing: Listing;
  readonly #records: Collection<ReportedItem | Decision>;
  /** Items, by the message that put their question to a tower. */
  readonly #handed: Collection<string>;

  constructor(core: Core, listing: Listing, towers: Towers) {
    const { runtime } = core;
    this.#core = core;
    this.#listing = listing;
    this.#records = bounded(runtime.collection("auto-record"), recordsKept);
    this.#handed = bounded(runtime.collection("auto-handed"), recordsKept);
    runtime.onEffect(itemChart, "asker.refuse", (_, item) => this.#keep("refused", item));
    runtime.onEffect(itemChart, "asker.release", (_, item) => {
      const asker = runtime.actors.get(item.context.actor ?? "");
      const message = asker && item.context.kind === "question" && towers.ask(asker, listing.view(item));
      if (!message) return;
      this.#handed.put(message, item.id);
    });
  }

  /**
   * The tower has told the asker itself. With a basis in its memory, the question no longer needs the boss. One reply
   * to several messages does not say which of them the basis covers, so those stay.
   */
  towerReplied({ answers: [message, ...others], text, basis }: TowerReply): void {
    const { runtime } = this.#core;
    const item = message && others.length === 0 && runtime.actors.of(itemChart, this.#handed.get(message));
    if (!item || item.ended) return;
    if (basis) this.#keep("decided", item, { answer: oneLine(text, lineLength), basis: basis.text });
    runtime.tell(itemChart, item.id, { type: "towerReplied", basis: basis?.id ?? null });
  }

  since(since: number): { parked: ReportedItem[]; refused: ReportedItem[]; decided: Decision[] } {
    const kept = (scope: string): ReportedItem[] => this.#records.list(scope).filter(({ at }) => at >= since);
    return {
      parked: this.#listing
        .all()
        .filter(isBlocking)
        .map((item) => reported(item, item.since)),
      refused: kept("refused"),
      decided: kept("decided") as Decision[],
    };
  }

  #keep(scope: "refused" | "decided", item: Item, decision?: Pick<Decision, "answer" | "basis">): void {
    const record = reported(this.#listing.view(item), this.#core.runtime.clock.now());
    this.#records.put(item.id, { ...record, ...decision }, scope);
  }
}
