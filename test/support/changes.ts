import { EventEmitter, once } from "node:events";

/** Lets a test wait for a condition on events, never on sleeps. */
export class Changes {
  #emitter = new EventEmitter().setMaxListeners(0);

  notify() {
    this.#emitter.emit("change");
  }

  /** Resolves with the first truthy value of `look`, which runs now and after each change. */
  async until(look, describe = () => String(look), timeoutMs = 45_000) {
    const signal = AbortSignal.timeout(timeoutMs);
    for (;;) {
      const changed = once(this.#emitter, "change", { signal }).then(
        () => true,
        () => false,
      );
      const found = await look();
      if (found) return found;
      if (!(await changed)) throw new Error(`timed out waiting for ${describe()}`);
    }
  }
}
