import { statSync } from "node:fs";
import { connect } from "node:net";
import { dirname } from "node:path";
import { Receiver, Sender } from "ws";
import type { Client } from "./client.ts";
import type { Hello, Welcome } from "./commands/agent.ts";
import { socketIsFile } from "./paths.ts";
import { noServer, Refusal } from "./refusal.ts";

const handshakeMs = 5000;
/** The WebSocket close code for a frame over the limit. */
const tooBig = 1009;

/**
 * ws's own client would load Node's http and crypto for this handshake, which is a quarter of what `sb` adds to
 * Node's start. Its key and its masks guard against proxies, and a private local socket has none.
 */
const upgradeRequest =
  "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
  "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: c3RyYXctYm9zcy1sb2NhbA==\r\n\r\n";

export interface Line {
  welcome: Promise<Welcome>;
  closed: Promise<void>;
  close(): void;
}

/** Connects a client to the server's socket. Rejects with `no-server` if nothing answers there. */
export function dial(socketPath: string, client: Client, hello: () => Hello, signal?: AbortSignal): Promise<Line> {
  return new Promise((resolve, reject) => {
    // The hello holds the user's environment, so it never goes to a folder that another user made.
    const folder = socketIsFile && statSync(dirname(socketPath), { throwIfNoEntry: false });
    if (folder === undefined) throw noServer();
    if (folder && folder.uid !== process.getuid?.()) {
      throw new Refusal("foreign-folder", `${dirname(socketPath)} belongs to another user.`);
    }
    const socket = connect(socketPath);
    const close = (): void => void socket.destroy();
    // A push can come in the same read as the welcome. Whoever awaits the welcome must have acted on it by then.
    const receiver = new Receiver({ allowSynchronousEvents: false });
    const sender = new Sender(socket, undefined, () => {});
    const closed = Promise.withResolvers<void>();
    const silence = setTimeout(() => {
      const hung = "the server does not answer. If it stays so, end its process; the next sb up starts another.";
      reject(new Refusal("no-server", hung));
      close();
    }, handshakeMs);
    signal?.addEventListener("abort", close);

    socket.on("error", close).on("close", () => {
      clearTimeout(silence);
      signal?.removeEventListener("abort", close);
      reject(noServer());
      // After the replies that have already arrived.
      receiver.end(() => {
        client.closed();
        closed.resolve();
      });
    });
    receiver.on("message", (bytes: Buffer) => client.received(bytes)).on("error", close);
    receiver.on("conclude", (code: number) => {
      if (code === tooBig) client.failPending(new Refusal("frame-too-large", "the request is over limits.frameBytes."));
      close();
    });
    // The server says nothing more until it has the hello, so this read is its answer to the upgrade alone.
    socket.once("data", (answer: Buffer) => {
      clearTimeout(silence);
      if (!answer.toString("latin1").startsWith("HTTP/1.1 101")) return close();
      socket.on("data", (bytes) => receiver.write(bytes));
      const welcome = client.opened((bytes) => sender.send(bytes, { binary: true, fin: true, mask: true }), hello());
      welcome.catch(() => {});
      resolve({ welcome, closed: closed.promise, close });
    });
    socket.write(upgradeRequest);
  });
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
