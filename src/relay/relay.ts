import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Logger } from "pino";
import { type WebSocket, WebSocketServer } from "ws";
import { frameBytes, pingMs, relayPath } from "./frames.ts";
import type { Quotas } from "./quotas.ts";
import { Room } from "./room.ts";
import type { RelayStore } from "./store.ts";
import { type House, Visit } from "./visit.ts";

const sweepMs = 3_600_000;

export interface RelayOptions {
  store: RelayStore;
  quotas: Quotas;
  log: Logger;
  host: string;
  port: number;
}

function houseOf({ store, quotas, log }: RelayOptions): House {
  const rooms = new Map<string, Room>();
  return {
    store,
    quotas,
    log,
    enter(team, guest) {
      const room = rooms.get(team) ?? new Room(team, store);
      rooms.set(team, room);
      room.guests.add(guest);
      return room;
    },
    leave(room, guest) {
      room.guests.delete(guest);
      if (room.guests.size === 0 && rooms.delete(room.team)) room.close();
    },
  };
}

export async function startRelay(options: RelayOptions): Promise<{ port: number; close(): void }> {
  const { store, log, host, port } = options;
  const server = createServer((request, response) => {
    if (request.url !== "/healthz") return void response.writeHead(404).end("This is a Straw Link relay.\n");
    store.ping().then(
      () => response.end("ok\n"),
      () => response.writeHead(503).end("the store does not answer\n"),
    );
  });
  await once(server.listen({ port, host, backlog: 4096 }), "listening");

  const house = houseOf(options);
  const sockets = new WebSocketServer({ server, path: relayPath, maxPayload: frameBytes });
  const unanswered = new WeakSet<WebSocket>();
  sockets.on("connection", (socket) => {
    socket.on("pong", () => unanswered.delete(socket));
    new Visit(socket, house);
  });
  const pinging = setInterval(() => {
    for (const socket of sockets.clients) {
      if (unanswered.has(socket)) socket.terminate();
      else socket.ping();
      unanswered.add(socket);
    }
  }, pingMs);
  const sweep = (): void => void store.sweep(Date.now()).catch(() => log.error("the sweep failed"));
  const sweeping = setInterval(sweep, sweepMs);
  sweep();

  return {
    port: (server.address() as AddressInfo).port,
    close() {
      clearInterval(pinging);
      clearInterval(sweeping);
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
