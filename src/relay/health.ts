import type { Logger } from "pino";
import { reasonOf } from "../../machines/refusal.ts";
import type { RelayStore } from "./store.ts";

const checkMs = 5000;
/** Anyone may ask, and each check is a write. */
const sharedMs = 500;
/** Longer than a cluster takes to elect a leader. */
const outageMs = 15_000;

/** Whether the store takes writes. It is checked when asked, and every few seconds. */
export class Health {
  /** By the last check. */
  isUp = true;
  readonly #store: RelayStore;
  readonly #log: Logger;
  readonly #timer: NodeJS.Timeout;
  #check: Promise<boolean> | undefined;
  #downSince = 0;

  /** `outage` is called for as long as the store has been down for long. */
  constructor(store: RelayStore, log: Logger, outage: () => void) {
    this.#store = store;
    this.#log = log;
    this.#timer = setInterval(async () => {
      if (!(await this.check()) && performance.now() - this.#downSince > outageMs) outage();
    }, checkMs);
  }

  check(): Promise<boolean> {
    this.#check ??= this.#ping().finally(() =>
      setTimeout(() => {
        this.#check = undefined;
      }, sharedMs),
    );
    return this.#check;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #ping(): Promise<boolean> {
    const cause = await this.#store.ping().then(() => null, reasonOf);
    if (cause === null && !this.isUp) this.#log.info("the store works again");
    if (cause !== null && this.isUp) {
      this.#log.error({ cause }, "the store takes no writes");
      this.#downSince = performance.now();
    }
    this.isUp = cause === null;
    return this.isUp;
  }
}
