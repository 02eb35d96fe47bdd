import { statSync } from "node:fs";
import { connect } from "node:net";
import { dirname } from "node:path";
import WebSocket from "ws";
import type { Client } from "./client.ts";
import type { Hello, Welcome } from "./commands/agent.ts";
import { socketIsFile } from "./paths.ts";
import { noServer, Refusal } from "./refusal.ts";

const handshakeMs = 5000;
/** The WebSocket close code for a frame over the limit. */
const tooBig = 1009;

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
    const socket = new WebSocket("ws://localhost/", {
      createConnection: () => connect(socketPath),
      handshakeTimeout: handshakeMs,
      perMessageDeflate: false,
      // A push can come in the same read as the welcome. Whoever awaits the welcome must have acted on it by then.
      allowSynchronousEvents: false,
      // Masking protects proxies, and a local socket has none.
      generateMask: () => {},
    });
    const close = (): void => socket.terminate();
    const closed = Promise.withResolvers<void>();
    signal?.addEventListener("abort", close);
    socket.on("error", (error) => {
      const hung = `the server does not answer. If it stays so, end its process; the next sb up starts another.`;
      reject(error.message.includes("timed out") ? new Refusal("no-server", hung) : noServer());
    });
    socket.on("message", (bytes: Buffer) => client.received(bytes));
    socket.on("close", (code) => {
      signal?.removeEventListener("abort", close);
      if (code === tooBig) client.failPending(new Refusal("frame-too-large", "the request is over limits.frameBytes."));
      client.closed();
      closed.resolve();
    });
    socket.on("open", () => {
      const welcome = client.opened((bytes) => socket.send(bytes), hello());
      welcome.catch(() => {});
      resolve({ welcome, closed: closed.promise, close });
    });
  });
}

export function processHello(): Hello {
  return { pid: process.pid, cwd: process.cwd(), env: { ...process.env } as Record<string, string> };
}
