import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { WebSocketServer } from "ws";
import { socketIsFile } from "../protocol/paths.ts";
import { Connection, type ConnectionServices, type Peer } from "./connection.ts";

/** Call with the folder's lock held: whatever socket is there was left by a server that is gone. */
export async function listenOnSocket(
  path: string,
  services: ConnectionServices & { receive(hello: unknown): Promise<Peer>; frameBytes: number },
): Promise<Server> {
  const server = createServer((_, response) => response.writeHead(426).end());
  new WebSocketServer({ server, maxPayload: services.frameBytes, clientTracking: false }).on(
    "connection",
    (socket) => new Connection(socket, services, services.receive),
  );
  if (socketIsFile) rmSync(path, { force: true });
  await once(server.listen({ path, backlog: 4096 }), "listening");
  if (socketIsFile) chmodSync(path, 0o600);
  return server;
}
