import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

export interface Readings {
  connections(): number;
  teams(): number;
  isStoreUp(): Promise<boolean>;
}

export type Traffic = "stored" | "delivered" | "live" | "live_dropped";

/** Sums over all teams. Every label's value is a word of the relay's own, so none can name a team or a device. */
export class Metrics {
  readonly registry = new Registry();
  readonly refusals: Counter<"code">;
  readonly putSeconds: Histogram;
  readonly #envelopes: Counter<"kind">;
  readonly #bytes: Counter<"kind">;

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
    this.#envelopes = new Counter({ ...named("envelopes_total", "Envelopes"), labelNames: ["kind"] });
    this.#bytes = new Counter({ ...named("envelope_bytes_total", "Bytes of envelopes"), labelNames: ["kind"] });
    this.refusals = new Counter({ ...named("refusals_total", "Refused logins and requests"), labelNames: ["code"] });
    this.putSeconds = new Histogram({
      ...named("put_seconds", "Time that the store took for a batch of mail"),
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
    });
    for (const kind of ["stored", "delivered", "live", "live_dropped"] as const) this.count(kind, []);
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }

  count(kind: Traffic, envelopes: readonly Buffer[]): void {
    this.#envelopes.inc({ kind }, envelopes.length);
    this.#bytes.inc(
      { kind },
      envelopes.reduce((sum, { length }) => sum + length, 0),
    );
  }
}
