import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createServer } from "node:tls";
import WebSocket from "ws";
import { Client } from "../../src/protocol/client.ts";

/** Not `fetch`, which lets no test choose the Host header. The path is sent as it is given. */
export async function ask(origin, path, { body, ...options } = {}) {
  const [response] = await once(request(origin, { path, agent: false, ...options }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** Opens a WebSocket as a page does. Resolves with its client, or with the status that refused it. */
export function openSocket(net, url, headers) {
  return new Promise((resolve) => {
    const [socket, client] = [new WebSocket(url, { headers }), new Client()];
    net.onClose(() => socket.terminate());
    const closed = new Promise((done) => socket.on("close", done));
    socket.on("error", () => {});
    socket.on("unexpected-response", (_, { statusCode }) => resolve({ status: statusCode }));
    socket.on("message", (bytes) => client.received(bytes));
    socket.on("open", () => {
      void client.opened((bytes) => socket.send(bytes));
      resolve({ status: 101, client, closed, socket });
    });
  });
}

/** What Tailscale Serve does: ends HTTPS, and passes the rest to a port on loopback. Set `target` before use. */
export async function startTunnel(net) {
  const pem = join(net.home, "tunnel.pem");
  const selfSigned = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...selfSigned, "-keyout", pem, "-out", `${pem}.crt`], { stdio: "ignore" });
  const server = createServer({ key: readFileSync(pem), cert: readFileSync(`${pem}.crt`) }, (outer) => {
    const inner = connect(new URL(tunnel.target).port, "127.0.0.1");
    outer.on("error", () => inner.destroy()).pipe(inner);
    inner.on("error", () => outer.destroy()).pipe(outer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  net.onClose(() => server.close());
  const tunnel = { origin: `https://localhost:${server.address().port}`, target: "" };
  return tunnel;
}
