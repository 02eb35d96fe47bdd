import type { QueueItem } from "../../protocol/queue-view.ts";

/** Collects the picks for an item's questions, one question after the other. */
export class Picking {
  readonly item: QueueItem;
  readonly #done: string[][] = [];
  readonly #chosen = new Set<string>();

  constructor(item: QueueItem) {
    this.item = item;
  }

  /** Each of these returns all the picks once the last question has its answer. */
  option(number: number): string[][] | undefined {
    const question = this.item.questions[this.#done.length];
    const label = question?.options[number - 1];
    if (label === undefined) return undefined;
    if (!question?.multiple) return this.answer([label]);
    if (!this.#chosen.delete(label)) this.#chosen.add(label);
    return undefined;
  }

  confirm(): string[][] | undefined {
    return this.#chosen.size > 0 ? this.answer([...this.#chosen]) : undefined;
  }

  answer(picks: string[]): string[][] | undefined {
    this.#chosen.clear();
    return this.#done.push(picks) === this.item.questions.length ? this.#done.splice(0) : undefined;
  }

  progress(): string {
    const { questions } = this.item;
    const place = questions.length > 1 ? `Question ${this.#done.length + 1} of ${questions.length}. ` : "";
    const picked = [...this.#done.flat(), ...this.#chosen];
    return `${place}${picked.length > 0 ? `Picked: ${picked.join(", ")}` : ""}`;
  }
}
