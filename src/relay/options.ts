import { unescape as percentDecoded } from "node:querystring";
import { parseArgs } from "node:util";
import * as z from "zod";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { describeIssues } from "../protocol/fields.ts";
import { expandHome } from "../protocol/paths.ts";
import type { NatsAccess } from "./nats/connection.ts";
import { usualQuotas } from "./quotas.ts";

export const megabyte = 1024 * 1024;
export const usage = `Usage: straw-relay <command> [options]

  token  Print a one-time token, with which one team can be created
  serve  Run the relay, with /healthz and /metrics. Put it behind TLS unless only this computer uses it

  --data <dir>         Where it keeps its database (~/.straw-relay)
  --port <n>           (8787; 0 picks a free one)
  --host <address>     (127.0.0.1)
  --mail-mb <n>        Stored mail per team (${usualQuotas.mailBytes / megabyte})
  --rate <n>           Envelopes a second per team, 200 or more (${usualQuotas.perSecond})

  --nats <url>[,...]   Keep all in NATS JetStream instead, shared with other relays: nats://host:4222, or tls://
  --replicas <n>       Copies of each stream, when it is first made (3 in a cluster, else 1)
  --nats-creds <file>  A credentials file, or an NKey seed. Or set NATS_USER and NATS_PASSWORD, or NATS_TOKEN
  --nats-ca <file>     The authority that signed the servers' certificates
  --nats-cert <file>   This relay's certificate, with --nats-key <file>`;

/** Nothing may follow the host: a login with a bare `/` would be taken for the host, looked up and printed. */
const natsUrl = z
  .string()
  .transform((text) => URL.parse(text.includes("://") ? text : `nats://${text}`))
  .pipe(
    z.custom<URL>(
      (url) => url instanceof URL && /^(nats|tls):\/\/[^/?#]+\/?$/.test(url.href),
      "must be like nats://host:4222, with any / ? # or comma in a login percent-encoded",
    ),
  );
const path = z.string().min(1).transform(expandHome).optional();

const flagsSchema = z.object({
  data: path,
  port: z.coerce.number().int().min(0).max(65_535).default(8787),
  host: z.string().min(1).default("127.0.0.1"),
  "mail-mb": z.coerce
    .number()
    .positive()
    .default(usualQuotas.mailBytes / megabyte),
  rate: z.coerce.number().int().min(200).default(usualQuotas.perSecond),
  nats: z
    .string()
    .transform((list) => list.trim().split(/\s*,\s*/))
    .pipe(z.array(natsUrl))
    .optional(),
  replicas: z.coerce.number().int().min(1).max(5).optional(),
  "nats-creds": path,
  "nats-ca": path,
  "nats-cert": path,
  "nats-key": path,
});
export type Options = z.output<typeof flagsSchema>;

function checkTogether(options: Options): Options {
  const stray = Object.keys(options).find((name) => /^(nats-|replicas)/.test(name));
  if (options.nats && options.data) throw new Error("give --data or --nats, not both");
  if (!options.nats && stray) throw new Error(`--${stray} needs --nats`);
  if (!options["nats-cert"] !== !options["nats-key"]) throw new Error("--nats-cert and --nats-key go together");
  return options;
}

export function parse(args: string[]): { command: "token" | "serve"; options: Options } {
  try {
    const flags = Object.fromEntries(Object.keys(flagsSchema.shape).map((name) => [name, { type: "string" as const }]));
    const { values, positionals } = parseArgs({ args, options: flags, allowPositionals: true });
    const command = positionals.join(" ");
    if (command !== "token" && command !== "serve") throw new Error("the command is token or serve");
    return { command, options: checkTogether(flagsSchema.parse(values)) };
  } catch (error) {
    throw new Refusal("usage", `${error instanceof z.ZodError ? describeIssues(error) : reasonOf(error)}\n\n${usage}`);
  }
}

/** As in NATS's own tools, a URL's user without a password is a token. */
export function natsAccess(servers: readonly URL[], options: Options, env: NodeJS.ProcessEnv): NatsAccess {
  const { username = "", password = "" } = servers.find((url) => url.username) ?? {};
  const [name, secret] = [username, password].map((text) => percentDecoded(text));
  const fromEnv = { user: env.NATS_USER, password: env.NATS_PASSWORD, token: env.NATS_TOKEN };
  return {
    servers,
    ...(secret ? { user: name, password: secret } : name ? { token: name } : fromEnv),
    credsFile: options["nats-creds"],
    caFile: options["nats-ca"],
    certFile: options["nats-cert"],
    keyFile: options["nats-key"],
  };
}
