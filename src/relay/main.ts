import { parseArgs } from "node:util";
import { pino } from "pino";
import * as z from "zod";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { describeIssues } from "../protocol/fields.ts";
import { expandHome } from "../protocol/paths.ts";
import { usualQuotas } from "./quotas.ts";
import { startRelay } from "./relay.ts";
import { SqliteRelayStore } from "./sqlite-relay-store.ts";
import { issueToken } from "./tokens.ts";

const megabyte = 1024 * 1024;
const usage = `Usage: straw-relay <command> [options]

  token  Print a one-time token, with which one team can be created
  serve  Run the relay. Put it behind TLS unless only this computer uses it

  --data <dir>      Where it keeps its database (~/.straw-relay)
  --port <n>        (8787; 0 picks a free one)
  --host <address>  (127.0.0.1)
  --mail-mb <n>     Stored mail per team (${usualQuotas.mailBytes / megabyte})
  --rate <n>        Envelopes a second per team (${usualQuotas.perSecond})`;

const optionsSchema = z.object({
  data: z.string().min(1).default("~/.straw-relay"),
  port: z.coerce.number().int().min(0).max(65_535).default(8787),
  host: z.string().min(1).default("127.0.0.1"),
  "mail-mb": z.coerce
    .number()
    .positive()
    .default(usualQuotas.mailBytes / megabyte),
  rate: z.coerce.number().int().min(200).default(usualQuotas.perSecond),
});
type Options = z.output<typeof optionsSchema>;

function parse(args: string[]): { command: string; options: Options } {
  try {
    const flags = Object.fromEntries(
      Object.keys(optionsSchema.shape).map((name) => [name, { type: "string" as const }]),
    );
    const { values, positionals } = parseArgs({ args, options: flags, allowPositionals: true });
    const command = positionals.join(" ");
    if (command !== "token" && command !== "serve") throw new Error("the command is token or serve");
    return { command, options: optionsSchema.parse(values) };
  } catch (error) {
    throw new Refusal("usage", `${error instanceof z.ZodError ? describeIssues(error) : reasonOf(error)}\n\n${usage}`);
  }
}

async function main(args: string[]): Promise<void> {
  if (args.includes("--help") || args.includes("-h")) return console.log(usage);
  const { command, options } = parse(args);
  const store = new SqliteRelayStore(expandHome(options.data));
  if (command === "token") {
    console.log(await issueToken(store));
    return store.close();
  }
  const { host, port } = options;
  const log = pino({ base: null });
  const quotas = { ...usualQuotas, mailBytes: options["mail-mb"] * megabyte, perSecond: options.rate };
  const relay = await startRelay({ store, quotas, log, host, port });
  log.info({ host, port: relay.port }, "listening");
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.once(signal, () => {
      relay.close();
      void store.close().then(() => process.exit(0));
    });
  }
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`straw-relay: ${reasonOf(error)}`);
  process.exit(error instanceof Refusal && error.code === "usage" ? 2 : 1);
});
