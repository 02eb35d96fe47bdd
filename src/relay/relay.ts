import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { Logger } from "pino";
import { type WebSocket, WebSocketServer } from "ws";
import { frameBytes, pingMs, relayPath } from "./frames.ts";
import { Health } from "./health.ts";
import { Metrics } from "./metrics.ts";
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

function houseOf({ store, quotas, log }: RelayOptions, rooms: Map<string, Room>, metrics: Metrics): House {
  return {
    storeId: store.id,
    quotas,
    log,
    metrics,
    enter(team, guest) {
      const room = rooms.get(team) ?? new Room(team, store);
      rooms.set(team, room);
      room.guests.add(guest);
      return room;
    },
    leave(room, guest) {
      room.guests.delete(guest);
      if (room.guests.size === 0 && rooms.delete(room.team)) room.store.close();
    },
  };
}

const pagesOf =
  (health: Health, { registry }: Metrics): RequestListener =>
  async (request, response) => {
    const path = request.url?.split("?")[0];
    if (path === "/metrics") response.setHeader("content-type", registry.contentType).end(await registry.metrics());
    else if (path !== "/healthz") response.writeHead(404).end("This is a Straw Link relay.\n");
    else if (await health.check()) response.end("ok\n");
    else response.writeHead(503).end("the store takes no writes\n");
  };

export async function startRelay(options: RelayOptions): Promise<{ port: number; close(): Promise<void> }> {
  const { store, log, host, port } = options;
  const server = createServer();
  await once(server.listen({ port, host, backlog: 4096 }), "listening");

  const rooms = new Map<string, Room>();
  /** Its devices then try the team's next address, and greet each other afresh. */
  const dismissAll = (): void => {
    for (const socket of sockets.clients) socket.terminate();
  };
  const health = new Health(store, log, dismissAll);
  const sockets = new WebSocketServer({
    server,
    path: relayPath,
    maxPayload: frameBytes,
    verifyClient(_, answer) {
      if (health.isUp) answer(true);
      else void health.check().then((isUp) => answer(isUp, 503));
    },
  });
  const metrics = new Metrics({
    connections: () => sockets.clients.size,
    teams: () => rooms.size,
    isStoreUp: () => health.check(),
  });
  server.on("request", pagesOf(health, metrics));
  store.onBreak(() => {
    dismissAll();
    void health.check();
  });

  const house = houseOf(options, rooms, metrics);
  const unanswered = new WeakSet<WebSocket>();
  sockets.on("connection", (socket, request) => {
    socket.on("pong", () => unanswered.delete(socket));
    new Visit(socket, request.socket, house);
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
    /** Resolves once the other relays have been told who is gone. */
    async close() {
      clearInterval(pinging);
      clearInterval(sweeping);
      health.close();
      server.close();
      server.closeAllConnections();
      dismissAll();
      await new Promise((resolve) => sockets.close(resolve));
    },
  };
}
