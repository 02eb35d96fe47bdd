import type { QueueChange } from "../../protocol/commands/queue.ts";
import { isBlocking, type QueueItem } from "../../protocol/queue-view.ts";

/** The row of the folded idle items. It is also what `queue.dismiss` takes for all of them. */
export const idleRow = "idle";

/** After the selection moved by itself, a key that was meant for the item before must not hit this one. */
export const holdMs = 400;

/** The queue as the terminal view has it, and the row that the keys act on. */
export class Selection {
  #known = new Map<string, QueueItem>();
  #heldUntil = 0;
  auto: QueueChange["auto"] | undefined;
  blocking: QueueItem[] = [];
  idle: QueueItem[] = [];
  hidden: QueueItem[] = [];
  unfolded = false;
  showsHidden = false;
  row: string | undefined;

  get item(): QueueItem | undefined {
    return this.#known.get(this.row ?? "");
  }

  get isHeld(): boolean {
    return performance.now() < this.#heldUntil;
  }

  /** Returns whether a blocking item has arrived. */
  apply({ order, changed, auto }: QueueChange): boolean {
    const isFirst = !this.auto;
    const arrived = changed.some(
      (item) => isBlocking(item) && item.place === "listed" && this.#known.get(item.id)?.place !== "listed",
    );
    for (const item of changed) this.#known.set(item.id, item);
    const items = order.flatMap((id) => this.#known.get(id) ?? []);
    this.#known = new Map(items.map((item) => [item.id, item]));
    const listed = items.filter(({ place }) => place === "listed");
    this.blocking = listed.filter(isBlocking);
    this.idle = listed.filter((item) => !isBlocking(item));
    this.hidden = items.filter(({ place }) => place !== "listed");
    this.auto = auto;
    this.keepInRows();
    return arrived && !isFirst;
  }

  rows(): (QueueItem | typeof idleRow)[] {
    const idle = this.idle.length > 0 ? [idleRow, ...(this.unfolded ? this.idle : [])] : [];
    return [...this.blocking, ...idle, ...(this.showsHidden ? this.hidden : [])] as (QueueItem | typeof idleRow)[];
  }

  /** Only when its row has gone does the selection move by itself, to the most stuck. */
  keepInRows(): void {
    const ids = this.#ids();
    if (this.row && ids.includes(this.row)) return;
    this.row = ids[0];
    this.hold();
  }

  hold(): void {
    this.#heldUntil = performance.now() + holdMs;
  }

  move(by: number): void {
    const ids = this.#ids();
    this.row = ids.at((ids.indexOf(this.row ?? "") + by) % ids.length);
  }

  #ids(): string[] {
    return this.rows().map((row) => (row === idleRow ? row : row.id));
  }
}
