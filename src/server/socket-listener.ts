import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, rmSync, watch } from "node:fs";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { dirname } from "node:path";
import { WebSocketServer } from "ws";
import {
  challengeHeader,
  isPipeNote,
  newPipeNote,
  type PipeNote,
  proofHeader,
  proofOf,
  writePipeNote,
} from "../protocol/pipe-note.ts";
import { Connection, type ConnectionServices, type Peer } from "./connection.ts";

const windowsPipes = "\\\\.\\pipe\\";

const challengeIn = ({ headers }: IncomingMessage): string => String(headers[challengeHeader]);

function hasRead(note: PipeNote, request: IncomingMessage): boolean {
  const given = Buffer.from(String(request.headers[proofHeader]));
  const wanted = Buffer.from(proofOf("client", note, challengeIn(request)));
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}

/**
 * Call with the folder's lock held: whatever socket is there was left by a server that is gone. Where `path` is
 * a pipe's note, the pipe's name begins with `pipes`.
 */
export async function listenOnSocket(
  path: string,
  services: ConnectionServices & { receive(hello: unknown): Promise<Peer>; frameBytes: number },
  pipes = windowsPipes,
): Promise<Server> {
  const note = isPipeNote(path) ? newPipeNote(path, pipes) : null;
  const server = createServer((_, response) => response.writeHead(426).end());
  const verifyClient = ({ req }: { req: IncomingMessage }): boolean => !note || hasRead(note, req);
  new WebSocketServer({ server, verifyClient, maxPayload: services.frameBytes, clientTracking: false })
    .on("headers", (headers, request) => {
      if (note) headers.push(`${proofHeader}: ${proofOf("server", note, challengeIn(request))}`);
    })
    .on("connection", (socket) => new Connection(socket, services, services.receive));
  if (!note) rmSync(path, { force: true });
  await once(server.listen({ path: note?.pipe ?? path, backlog: 4096 }), "listening");
  // Only now, when nobody else can have the name. The note is overwritten, since Windows delays a deletion while it is read.
  if (note) writePipeNote(path, note);
  else chmodSync(path, 0o600);
  return server;
}

export function onRemoval(socket: string, react: () => void): void {
  try {
    watch(dirname(socket), () => existsSync(socket) || react()).on("error", () => {});
  } catch {
    // Out of watches, which is no reason not to serve.
  }
}
