import { jetstreamManager } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import type { Logger } from "pino";
import { inviteMs, mailMs } from "../../../machines/link/limits.ts";
import { Refusal, reasonOf } from "../../../machines/refusal.ts";
import { randomBytes } from "../../link/crypto/primitives.ts";
import type { RelayStore, Signal, TeamStore } from "../store.ts";
import { Asker, requestMs } from "./asker.ts";
import { connectToNats, type NatsAccess } from "./connection.ts";
import { Fellows } from "./fellows.ts";
import { FirstWins } from "./first-wins.ts";
import { Stream, type StreamKind } from "./stream.ts";
import { type Cluster, NatsTeamStore } from "./team-store.ts";

/** 0 is for ever. An invite's log outlives it, whatever the clocks differ by. */
const keptMs: Record<StreamKind, number> = { records: 0, invites: 3 * inviteMs, mail: mailMs };
const issued = Buffer.from("issued");

/** The releases up to it mend many ways for a replica to fall out of step. No release is proved to have none. */
const oldestForReplicas = "2.14.5";

export const isTooOldForReplicas = (version: string): boolean =>
  version.localeCompare(oldestForReplicas, "en", { numeric: true }) < 0;

export interface NatsOptions extends NatsAccess {
  log: Logger;
  /** Of streams that do not exist yet: 3 in a cluster, else 1. */
  replicas?: number | undefined;
}

/** The store that any number of relays share. Each holds only copies, and can be killed at any moment. */
export class NatsRelayStore implements RelayStore {
  id = "";
  readonly #cluster: Cluster;
  readonly #closing: AbortController;
  readonly #teams = new Set<NatsTeamStore>();
  readonly #breakListeners: (() => void)[] = [];
  #isConnected = true;

  static async open(options: NatsOptions): Promise<NatsRelayStore> {
    const connection = await connectToNats(options);
    const closing = new AbortController();
    // The two packages each bring their own version of the connection's type.
    const manager = await jetstreamManager(connection as never, { checkAPI: false, timeout: requestMs });
    const asker = new Asker(connection);
    const stream = (kind: StreamKind): Stream => new Stream(kind, asker, manager, closing.signal);
    const streams = { records: stream("records"), invites: stream("invites"), mail: stream("mail") };
    const store = new NatsRelayStore(connection, streams, closing, options.log);
    try {
      await store.#prepare(options);
      return store;
    } catch (error) {
      await store.close();
      throw new Refusal("bad-nats", `NATS cannot keep the relay's streams: ${reasonOf(error)}`);
    }
  }

  private constructor(connection: NatsConnection, streams: Cluster["streams"], closing: AbortController, log: Logger) {
    const fellows = new Fellows(connection, {
      silent: (relay) => {
        for (const team of this.#teams) team.giveUpOn(relay);
      },
      givenUp: () => this.#break(),
    });
    this.#closing = closing;
    this.#cluster = {
      connection,
      streams,
      fellows,
      spendToken: async (tokenHash, team) =>
        (await this.#token(tokenHash).claim(1, Buffer.from(team)))?.toString() === team,
      closed: (team) => this.#teams.delete(team),
    };
    for (const stream of Object.values(streams)) {
      connection.subscribe(`$JS.EVENT.ADVISORY.STREAM.LEADER_ELECTED.${stream.name}`, {
        callback: () => {
          // The last leader may have stored what it never announced.
          stream.doubtLeader();
          for (const team of this.#teams) team.refresh(stream.kind);
        },
      });
    }
    void this.#watch(log);
  }

  async addToken(tokenHash: string): Promise<void> {
    await this.#token(tokenHash).claim(0, issued);
  }

  open(team: string, listener: (signal: Signal) => void): TeamStore {
    const store = new NatsTeamStore(team, this.#cluster, listener);
    this.#teams.add(store);
    return store;
  }

  onBreak(listener: () => void): void {
    this.#breakListeners.push(listener);
  }

  /** The streams drop what has expired by themselves. This is for the copies. */
  async sweep(now: number): Promise<void> {
    for (const team of this.#teams) await team.sweep(now);
  }

  async ping(): Promise<void> {
    if (!this.#isConnected) throw new Error("there is no connection to NATS");
    const { records, invites, mail } = this.#cluster.streams;
    await Promise.all([mail.pulse(), records.probe(), invites.probe()]);
  }

  async close(): Promise<void> {
    const { connection, fellows } = this.#cluster;
    this.#closing.abort();
    fellows.close();
    for (const team of this.#teams) team.close();
    if (this.#isConnected) await connection.flush().catch(() => {});
    await connection.close();
  }

  async #prepare({ log, replicas }: NatsOptions): Promise<void> {
    const { connection, streams } = this.#cluster;
    const { jetstream, cluster, version } = connection.info ?? {};
    if (!jetstream) throw new Error("JetStream is off. Start nats-server with -js");
    const ensure = (stream: Stream): Promise<number> =>
      stream.ensure(replicas ?? (cluster ? 3 : 1), keptMs[stream.kind]);
    const copies = await Promise.all(Object.values(streams).map(ensure));
    this.id = (await new FirstWins(streams.records, "relay.id").claim(0, randomBytes(16)))?.toString("hex") ?? "";
    log.info({ version, replicas: Math.min(...copies) }, "connected to NATS");
    if (Math.max(...copies) > 1 && isTooOldForReplicas(version ?? ""))
      log.warn(
        { version },
        `a cluster of this NATS can lose what it has acknowledged. Use ${oldestForReplicas} or newer`,
      );
  }

  /** Its first place says that it was issued, and its second names the team that has spent it. */
  #token(tokenHash: string): FirstWins {
    return new FirstWins(this.#cluster.streams.records, `token.${tokenHash}`);
  }

  async #watch(log: Logger): Promise<void> {
    const { connection, streams, fellows } = this.#cluster;
    for await (const status of connection.status()) {
      if (status.type === "error") log.error({ cause: reasonOf(status.error) }, "NATS reports an error");
      if (status.type !== "disconnect" && status.type !== "reconnect") continue;
      this.#isConnected = status.type === "reconnect";
      log.warn({ server: status.server }, this.#isConnected ? "NATS is back" : "lost NATS");
      for (const stream of Object.values(streams)) stream.doubtLeader();
      this.#break();
      fellows.startAfresh();
    }
  }

  #break(): void {
    for (const listener of this.#breakListeners) listener();
  }
}
