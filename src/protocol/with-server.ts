import { Client } from "./client.ts";
import type { Hello } from "./commands/agent.ts";
import { dial, type Line } from "./dial.ts";
import type { Paths } from "./paths.ts";
import { Refusal } from "./refusal.ts";

const answerMs = 20_000;
const reconnectMs = 10_000;

export interface Session {
  client: Client;
  /** Resolves when the present connection has closed. */
  closed(): Promise<void>;
}

export interface Caller {
  paths: Paths;
  hello(): Hello;
  /** Ends its connections, and so all that is still open. */
  signal?: AbortSignal;
}

/**
 * Runs `work` with a connection. If the server restarts meanwhile, open requests are sent again and take
 * effect once. Unless the work `waits` by design, a server that stays silent is given up on.
 */
export async function withServer<Result>(
  { paths, hello, signal }: Caller,
  work: (session: Session) => Promise<Result>,
  { waits = false } = {},
): Promise<Result> {
  const client = new Client();
  let line: Line = await dial(paths.socket, client, hello, signal);
  let done = false;
  const isOver = (): boolean => done || signal?.aborted === true;
  const giveUp = (cause: string): void =>
    client.failPending(new Refusal("no-server", `${cause}, so the command may or may not have taken effect.`));

  async function stayConnected(): Promise<void> {
    await line.closed;
    for (const deadline = Date.now() + reconnectMs; !isOver() && Date.now() < deadline; ) {
      await new Promise((resolve) => setTimeout(resolve, 100));
      const next = isOver() ? null : await dial(paths.socket, client, hello, signal).catch(() => null);
      if (!next) continue;
      line = next;
      return done ? line.close() : stayConnected();
    }
    giveUp("the server went away");
  }

  void stayConnected();
  const silence = waits ? undefined : setTimeout(giveUp, answerMs, "the server does not answer");
  try {
    return await work({ client, closed: () => line.closed });
  } finally {
    done = true;
    clearTimeout(silence);
    line.close();
  }
}
