import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SqliteRelayStore } from "../../src/relay/sqlite/relay-store.ts";
import { issueToken } from "../../src/relay/tokens.ts";
import { Changes } from "../support/changes.ts";
import { dist } from "../support/test-net.ts";
import { openNatsStore } from "./nats-cluster.ts";
import { reservePort } from "./reserve-port.ts";

export const relayProgram = join(dist, "straw-relay.cjs");

/** The real `straw-relay`, on a port of 127.0.0.1. It keeps its port and its data across restarts. */
export class RelayProcess {
  data = mkdtempSync(join(tmpdir(), "sb-relay-"));
  store = ["--data", this.data];
  env = {};
  /** All that it has printed. */
  output = "";
  #args;
  #reserved;

  constructor(...args) {
    this.#args = args;
  }

  static onNats(url, ...args) {
    return Object.assign(new RelayProcess(...args), { store: ["--nats", url] });
  }

  get port() {
    return this.#reserved.port;
  }

  get origin() {
    return `http://127.0.0.1:${this.port}`;
  }

  token() {
    return execFileSync(process.execPath, [relayProgram, "token", ...this.store], { env: this.env })
      .toString()
      .trim();
  }

  /** The same without a process. */
  async quickTokens(count) {
    const [kind, place] = this.store;
    const store = kind === "--data" ? new SqliteRelayStore(place) : await openNatsStore(place);
    return Promise.all(Array.from({ length: count }, () => issueToken(store))).finally(() => store.close());
  }

  async quickToken() {
    return (await this.quickTokens(1))[0];
  }

  async start() {
    this.#reserved ??= await reservePort();
    const args = ["serve", ...this.store, "--port", String(this.port), ...this.#args];
    const changes = new Changes();
    const from = this.output.length;
    this.process = spawn(process.execPath, [relayProgram, ...args], { env: this.env });
    this.exited = once(this.process, "exit");
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.on("data", (data) => {
        this.output += data;
        changes.notify();
      });
    }
    const isListening = () => this.output.includes(`"port":${this.port}`, from);
    await changes.until(isListening, () => `the relay to listen: ${this.output}`);
    return this;
  }

  async kill() {
    this.process?.kill("SIGKILL");
    await this.exited;
  }

  async close() {
    await this.kill();
    await this.#reserved?.release();
    rmSync(this.data, { recursive: true, force: true });
  }
}
