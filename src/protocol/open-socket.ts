import { statSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { dirname } from "node:path";
import { inTime } from "./in-time.ts";
import { challengeHeader, isPipeNote, proofHeader, proofOf, readPipeNote, unguessable } from "./pipe-note.ts";
import { noServer, Refusal } from "./refusal.ts";

const handshakeMs = 5000;

/**
 * ws's own client would load Node's http and crypto for this handshake, which is a quarter of what `sb` adds to
 * Node's start. Its key and its masks guard against proxies, and a private local socket has none.
 */
const upgradeRequest =
  "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
  "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: c3RyYXctYm9zcy1sb2NhbA==\r\n";

interface Approach {
  address: string;
  headers: string;
  /** What only this folder's server can put into its answer. */
  proof: string;
}

function toSocketFile(address: string): Approach {
  const folder = statSync(dirname(address), { throwIfNoEntry: false });
  if (!folder) throw noServer();
  if (folder.uid !== process.getuid?.())
    throw new Refusal("foreign-folder", `${dirname(address)} belongs to another user.`);
  return { address, headers: "", proof: "" };
}

function toPipe(notePath: string): Approach {
  const note = readPipeNote(notePath);
  if (!note) throw noServer();
  const challenge = unguessable();
  return {
    address: note.pipe,
    headers: `${challengeHeader}: ${challenge}\r\n${proofHeader}: ${proofOf("client", note, challenge)}\r\n`,
    proof: proofOf("server", note, challenge),
  };
}

/**
 * A WebSocket's stream to the server. The hello holds the user's environment, so this resolves only once the other
 * end is known to be the user's own. Rejects with `no-server` if nothing of the kind answers.
 */
export async function openSocket(socketPath: string, signal?: AbortSignal): Promise<Socket> {
  const { address, headers, proof } = isPipeNote(socketPath) ? toPipe(socketPath) : toSocketFile(socketPath);
  const socket = connect(address);
  const close = (): void => void socket.destroy();
  const upgraded = new Promise<Socket>((resolve, reject) => {
    signal?.addEventListener("abort", close);
    socket.on("error", close).on("close", () => {
      signal?.removeEventListener("abort", close);
      reject(noServer());
    });
    // The server says nothing more until it has the hello, so this read is its answer to the upgrade alone.
    socket.once("data", (bytes: Buffer) => {
      const answer = bytes.toString("latin1");
      if (answer.startsWith("HTTP/1.1 101") && answer.includes(proof)) resolve(socket);
      else close();
    });
  });
  socket.write(`${upgradeRequest}${headers}\r\n`);
  if (await inTime(handshakeMs, upgraded)) return socket;
  close();
  const remedy = "If it stays so, end its process; the next sb up starts another.";
  throw new Refusal("no-server", `the server does not answer. ${remedy}`);
}
