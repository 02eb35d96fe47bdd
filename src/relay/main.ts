import { type Logger, pino } from "pino";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { expandHome } from "../protocol/paths.ts";
import { megabyte, natsAccess, type Options, parse, usage } from "./options.ts";
import { usualQuotas } from "./quotas.ts";
import { startRelay } from "./relay.ts";
import { SqliteRelayStore } from "./sqlite/relay-store.ts";
import type { RelayStore } from "./store.ts";
import { issueToken } from "./tokens.ts";

const farewellMs = 3000;

async function openStore(options: Options, log: Logger): Promise<RelayStore> {
  if (!options.nats) return new SqliteRelayStore(options.data ?? expandHome("~/.straw-relay"));
  if (options.nats.some(({ username, password }) => username || password)) {
    // This overwrites the arguments that `ps` shows.
    process.title = "straw-relay";
    log.warn("other users can read a secret in --nats while the relay starts. Use NATS_PASSWORD or --nats-creds");
  }
  const { NatsRelayStore } = await import("./nats/relay-store.ts");
  return NatsRelayStore.open({ ...natsAccess(options.nats, options, process.env), replicas: options.replicas, log });
}

async function main(args: string[]): Promise<void> {
  if (args.includes("--help") || args.includes("-h")) return console.log(usage);
  const { command, options } = parse(args);
  const log = command === "serve" ? pino({ base: null }) : pino({ base: null, level: "warn" }, process.stderr);
  const store = await openStore(options, log);
  if (command === "token") {
    console.log(await issueToken(store));
    return store.close();
  }
  const { host, port } = options;
  const quotas = { ...usualQuotas, mailBytes: options["mail-mb"] * megabyte, perSecond: options.rate };
  const relay = await startRelay({ store, quotas, log, host, port });
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.once(signal, async () => {
      setTimeout(() => process.exit(0), farewellMs);
      await relay.close();
      await store.close();
      process.exit(0);
    });
  }
  log.info({ host, port: relay.port }, "listening");
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`straw-relay: ${reasonOf(error)}`);
  process.exit(error instanceof Refusal && error.code === "usage" ? 2 : 1);
});
