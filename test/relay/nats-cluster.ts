import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pino } from "pino";
import { Changes } from "../support/changes.ts";
import { reservePort } from "./reserve-port.ts";

/** Debian puts it in /usr/sbin, which is not on every user's PATH. */
export const natsServer =
  process.env.NATS_SERVER ??
  [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
    .map((folder) => join(folder, "nats-server"))
    .find(existsSync);

export const withoutNats = "nats-server is not installed (put it on PATH, or name it in NATS_SERVER)";

export async function openNatsStore(urls, options) {
  const { NatsRelayStore } = await import("../../src/relay/nats/relay-store.ts");
  const servers = urls.split(",").map((url) => new URL(url));
  return NatsRelayStore.open({ servers, log: pino({ enabled: false }), ...options });
}

class NatsNode {
  output = "";
  #changes = new Changes();

  constructor(name, port, file) {
    Object.assign(this, { name, port, file });
  }

  async start() {
    this.output = "";
    this.process = spawn(natsServer, ["-c", this.file], { env: {}, stdio: ["ignore", "ignore", "pipe"] });
    this.exited = once(this.process, "exit");
    this.process.stderr.on("data", (data) => {
      this.output += data;
      this.#changes.notify();
    });
    await this.says(/Server is ready/);
  }

  says(pattern) {
    return this.#changes.until(
      () => pattern.test(this.output),
      () => `${this.name} to say ${pattern}: ${this.output}`,
    );
  }

  async kill() {
    this.process?.kill("SIGKILL");
    await this.exited;
  }
}

/** Real `nats-server`s with JetStream on 127.0.0.1: one alone, or a cluster. `config` is added to each one's file. */
export class NatsCluster {
  folder = mkdtempSync(join(tmpdir(), "sb-nats-"));
  nodes = [];
  #reserved = [];

  constructor(size = 1, config = "") {
    Object.assign(this, { size, config });
  }

  /** For `--nats`. A relay connects to the first that answers. */
  urlFrom(first = 0) {
    const nodes = [...this.nodes.slice(first), ...this.nodes.slice(0, first)];
    return nodes.map(({ port }) => `nats://127.0.0.1:${port}`).join(",");
  }

  async start() {
    this.#reserved = await Promise.all(Array.from({ length: 2 * this.size }, reservePort));
    const ports = this.#reserved.map(({ port }) => port);
    const routePorts = ports.splice(this.size);
    const routes = routePorts.map((port) => `"nats://127.0.0.1:${port}"`);
    this.nodes = ports.map((port, index) => {
      const [name, file] = [`n${index}`, join(this.folder, `n${index}.conf`)];
      const cluster = `cluster { name: test, listen: "127.0.0.1:${routePorts[index]}", routes: [${routes}] }`;
      const own = `server_name: ${name}\nlisten: "127.0.0.1:${port}"\njetstream { store_dir: "${join(this.folder, name)}" }`;
      writeFileSync(file, [own, this.size > 1 ? cluster : "", this.config].join("\n"));
      return new NatsNode(name, port, file);
    });
    await Promise.all(this.nodes.map((node) => node.start()));
    // A first election on a busy machine can outlast a relay's patience.
    if (this.size > 1) await this.nodes[0].says(/new (JetStream cluster )?metadata leader/);
    return this;
  }

  /** By what the nodes have logged. */
  leaderOf(stream) {
    const elections = this.nodes.flatMap((node) =>
      [...node.output.matchAll(new RegExp(`] (\\S+ \\S+) .*new stream leader for '.* > ${stream}'`, "g"))].map(
        ([, at]) => ({ node, at }),
      ),
    );
    return elections.sort((a, b) => a.at.localeCompare(b.at)).at(-1).node;
  }

  async close() {
    await Promise.all(this.nodes.map((node) => node.kill()));
    await Promise.all(this.#reserved.map(({ release }) => release()));
    rmSync(this.folder, { recursive: true, force: true });
  }
}
