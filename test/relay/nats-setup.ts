import { onTestFinished, test } from "vitest";
import { NatsCluster, natsServer, withoutNats } from "./nats-cluster.ts";
import { RelayProcess } from "./relay-process.ts";

/** A test that is skipped, with the reason, where there is no nats-server. */
export const natsTest = (title, run) =>
  test(title, (context) => {
    if (natsServer) return run(context);
    process.stderr.write(`Skipped, since ${withoutNats}: ${title}\n`);
    context.skip(withoutNats);
  });

export function startNats(nodes = 1, config = "") {
  const cluster = new NatsCluster(nodes, config);
  onTestFinished(() => cluster.close(), 30_000);
  return cluster.start();
}

/** Relays that share one NATS, each through another node where there are several. */
export async function startNatsRelays({ relays: count = 2, nodes = 1, args = [] } = {}) {
  const cluster = await startNats(nodes);
  const relays = Array.from({ length: count }, (_, index) =>
    RelayProcess.onNats(cluster.urlFrom(index % nodes), ...args),
  );
  onTestFinished(() => Promise.all(relays.map((relay) => relay.close())), 30_000);
  await Promise.all(relays.map((relay) => relay.start()));
  return { cluster, relays, origins: relays.map(({ origin }) => origin).join(",") };
}
