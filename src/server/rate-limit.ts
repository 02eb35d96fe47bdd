import { Refusal } from "../../machines/refusal.ts";

/** Counts each agent's requests in the current second. */
export class RateLimit {
  readonly #perSecond: number;
  readonly #counts = new Map<string, number>();
  #second = 0;

  constructor(perSecond: number) {
    this.#perSecond = perSecond;
  }

  count(agent: string): void {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.#second) this.#counts.clear();
    this.#second = second;
    const count = (this.#counts.get(agent) ?? 0) + 1;
    this.#counts.set(agent, count);
    if (count <= this.#perSecond) return;
    throw new Refusal("rate-limited", `over limits.requestsPerSecond (${this.#perSecond}). Slow down, and try again.`);
  }
}
