import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { usualQuotas } from "../../src/relay/quotas.ts";
import { startRelay } from "../../src/relay/relay.ts";
import { SqliteRelayStore } from "../../src/relay/sqlite/relay-store.ts";
import { issueToken } from "../../src/relay/tokens.ts";
import { reservePort } from "./reserve-port.ts";

/** The relay in the test's own process, where `straw-relay` is not the point. `change` gets each team's store. */
export class LocalRelay {
  data = mkdtempSync(join(tmpdir(), "sb-relay-"));
  #change;
  #reserved;
  #store;
  #running;
  #stopped;

  constructor(change = (team) => team) {
    this.#change = change;
  }

  get origin() {
    return `http://127.0.0.1:${this.#reserved.port}`;
  }

  quickToken() {
    return issueToken(this.#store);
  }

  async start() {
    this.#reserved ??= await reservePort();
    const store = new SqliteRelayStore(this.data);
    const open = store.open.bind(store);
    this.#store = Object.assign(store, { open: (...args) => this.#change(open(...args)) });
    const where = { host: "127.0.0.1", port: this.#reserved.port };
    this.#running = await startRelay({ store, quotas: usualQuotas, log: pino({ enabled: false }), ...where });
    this.#stopped = undefined;
    return this;
  }

  /** It keeps its port and its data for the next start. */
  kill() {
    this.#stopped ??= this.#running?.close().then(() => this.#store.close());
    return this.#stopped;
  }

  async close() {
    await this.kill();
    await this.#reserved?.release();
    rmSync(this.data, { recursive: true, force: true });
  }
}
