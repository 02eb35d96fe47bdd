import { Receiver, Sender } from "ws";
import type { Client } from "./client.ts";
import type { Hello, Welcome } from "./commands/agent.ts";
import { openSocket } from "./open-socket.ts";
import { Refusal } from "./refusal.ts";

/** The WebSocket close code for a frame over the limit. */
const tooBig = 1009;

export interface Line {
  welcome: Promise<Welcome>;
  closed: Promise<void>;
  close(): void;
}

/** Connects a client to the server's socket. Rejects with `no-server` if nothing answers there. */
export async function dial(
  socketPath: string,
  client: Client,
  hello: () => Hello,
  signal?: AbortSignal,
): Promise<Line> {
  const socket = await openSocket(socketPath, signal);
  const close = (): void => void socket.destroy();
  // A push can come in the same read as the welcome. Whoever awaits the welcome must have acted on it by then.
  const receiver = new Receiver({ allowSynchronousEvents: false });
  const sender = new Sender(socket, undefined, () => {});
  const closed = Promise.withResolvers<void>();
  socket.on("data", (bytes) => receiver.write(bytes));
  socket.on("close", () =>
    // After the replies that have already arrived.
    receiver.end(() => {
      client.closed();
      closed.resolve();
    }),
  );
  receiver.on("message", (bytes: Buffer) => client.received(bytes)).on("error", close);
  receiver.on("conclude", (code: number) => {
    if (code === tooBig) client.failPending(new Refusal("frame-too-large", "the request is over limits.frameBytes."));
    close();
  });
  const welcome = client.opened((bytes) => sender.send(bytes, { binary: true, fin: true, mask: true }), hello());
  welcome.catch(() => {});
  return { welcome, closed: closed.promise, close };
}

/** A shell can outlive its folder, such as a worktree that was reaped. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? "/";
  }
}

export function processHello(): Hello {
  return { pid: process.pid, cwd: workingFolder(), env: { ...process.env } as Record<string, string> };
}
