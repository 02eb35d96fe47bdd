import { readFileSync } from "node:fs";
import {
  type Authenticator,
  type ConnectionOptions,
  connect,
  credsAuthenticator,
  type NatsConnection,
  nkeyAuthenticator,
} from "@nats-io/transport-node";
import { Refusal, reasonOf } from "../../../machines/refusal.ts";
import { messageBytes } from "./stream.ts";

export interface NatsAccess {
  servers: readonly URL[];
  user?: string | undefined;
  password?: string | undefined;
  token?: string | undefined;
  credsFile?: string | undefined;
  caFile?: string | undefined;
  certFile?: string | undefined;
  keyFile?: string | undefined;
}

/** Without a BOM or carriage returns. */
const textOf = (file: string): string => new TextDecoder().decode(readFileSync(file)).replaceAll("\r", "");

function authenticatorOf(file: string): Authenticator {
  const text = textOf(file);
  const seed = text.match(/^\s*(SU[A-Z2-7]{56})\s*$/m)?.[1];
  if (!seed) throw new Refusal("bad-file", `${file} is no NATS credentials file, and holds no user's NKey seed`);
  return text.includes("USER JWT")
    ? credsAuthenticator(Buffer.from(`${text}\n`))
    : nkeyAuthenticator(Buffer.from(seed));
}

function securityOf({ servers, user, password, token, credsFile, ...files }: NatsAccess): ConnectionOptions {
  const pem = { ca: files.caFile, cert: files.certFile, key: files.keyFile };
  const tls = Object.entries(pem).flatMap(([name, file]) => (file ? [[name, textOf(file)]] : []));
  const needsTls = tls.length > 0 || servers.some(({ protocol }) => protocol === "tls:");
  return {
    ...(user ? { user, pass: password ?? "" } : token ? { token } : {}),
    ...(credsFile ? { authenticator: authenticatorOf(credsFile) } : {}),
    ...(needsTls ? { tls: Object.fromEntries(tls) } : {}),
  };
}

/** The first connection must succeed. After that it comes back by itself, through any node of the cluster. */
export async function connectToNats(access: NatsAccess): Promise<NatsConnection> {
  const servers = access.servers.map(({ host }) => host);
  const connection = await connect({
    ...securityOf(access),
    servers,
    name: "straw-relay",
    noEcho: true,
    noRandomize: true,
    noAsyncTraces: true,
    timeout: 5000,
    pingInterval: 3000,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 500,
    ignoreAuthErrorAbort: true,
  }).catch((error: unknown) => {
    throw new Refusal("no-nats", `cannot connect to NATS at ${servers.join(", ")}: ${reasonOf(error)}`);
  });
  if ((connection.info?.max_payload ?? 0) >= messageBytes) return connection;
  await connection.close();
  throw new Refusal("bad-nats", "NATS needs a max_payload of at least 1MB, which is its default");
}
