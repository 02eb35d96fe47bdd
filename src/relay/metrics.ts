import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { bytesIn } from "./frames.ts";

export interface Readings {
  connections(): number;
  teams(): number;
  isStoreUp(): Promise<boolean>;
}

const none = (): { envelopes: number; bytes: number } => ({ envelopes: 0, bytes: 0 });

/** Sums over all teams. Every label's value is a word of the relay's own, so none can name a team or a device. */
export class Metrics {
  readonly registry = new Registry();
  readonly refusals: Counter<"code">;
  readonly putSeconds: Histogram;
  /** Plain sums, since a labelled counter hashes its labels at each step. */
  readonly #traffic = { stored: none(), delivered: none(), live: none(), live_dropped: none() };

  constructor(readings: Readings) {
    const named = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
      name: `straw_relay_${name}`,
      help,
      registers: [this.registry],
    });
    const gauge = (name: string, help: string, read: () => number | Promise<boolean>): Gauge =>
      new Gauge({
        ...named(name, help),
        async collect() {
          this.set(Number(await read()));
        },
      });
    gauge("connections", "Open connections of devices", readings.connections);
    gauge("teams", "Teams with a connection to this relay", readings.teams);
    gauge("store_up", "1 while the store takes writes", readings.isStoreUp);
    const traffic = Object.entries(this.#traffic);
    const sum = (name: string, help: string, unit: "envelopes" | "bytes"): Counter =>
      new Counter({
        ...named(name, help),
        labelNames: ["kind"],
        collect() {
          this.reset();
          for (const [kind, sums] of traffic) this.inc({ kind }, sums[unit]);
        },
      });
    sum("envelopes_total", "Envelopes", "envelopes");
    sum("envelope_bytes_total", "Bytes of envelopes", "bytes");
    this.refusals = new Counter({ ...named("refusals_total", "Refused logins and requests"), labelNames: ["code"] });
    this.putSeconds = new Histogram({
      ...named("put_seconds", "Time that the store took for a batch of mail"),
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
    });
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  count(kind: "stored" | "delivered" | "live" | "live_dropped", items: readonly { envelope: Buffer }[]): void {
    const sums = this.#traffic[kind];
    sums.envelopes += items.length;
    sums.bytes += bytesIn(items);
  }
}
