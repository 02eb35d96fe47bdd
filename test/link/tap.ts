import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import { deviceIdOf } from "../../src/link/crypto/identity.ts";
import { pack, unpack } from "../../src/link/crypto/packing.ts";
import { relayPath } from "../../src/relay/frames.ts";
import { Changes } from "../support/changes.ts";

/**
 * A relay that the test controls: it stands on 127.0.0.1 before a real one, and records every frame.
 * `up` and `down` get each frame with its device, and return the frames to pass on in its place.
 */
export async function startTap(relay) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const [sockets, changes] = [new Map(), new Changes()];
  const tap = {
    origin: `http://127.0.0.1:${server.address().port}`,
    traffic: [],
    up: (frame, _device) => [frame],
    down: (frame, _device) => [frame],
    push: (device, frame) => sockets.get(device).send(pack(frame)),
    cut: (device) => sockets.get(device).terminate(),
    /** The first recorded frame that fits, from an index on. */
    saw: (fits, from = 0) => changes.until(() => tap.traffic.slice(from).find(fits)),
  };
  server.on("connection", (socket) => {
    const upstream = new WebSocket(relay.origin.replace("http", "ws") + relayPath);
    let device;
    for (const [way, from, to] of [
      ["up", socket, upstream],
      ["down", upstream, socket],
    ]) {
      from.on("error", () => {});
      from.on("close", () => to.close());
      from.on("message", (bytes) => {
        const frame = unpack(z.unknown(), bytes);
        if (frame.type === "hello") {
          device = deviceIdOf(frame.keys);
          sockets.set(device, socket);
        }
        tap.traffic.push({ way, device, bytes, ...frame });
        for (const passed of tap[way](frame, device)) to.send(pack(passed));
        changes.notify();
      });
    }
  });
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  return tap;
}
