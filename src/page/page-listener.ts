import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { WebSocketServer } from "ws";
import type { Collection } from "../../actors/runtime/ports.ts";
import { theBoss } from "../../machines/message.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { Connection, type ConnectionServices } from "../server/connection.ts";
import type { Caller } from "../server/handler.ts";
import type { Tokens } from "../server/tokens.ts";

export interface PageServices extends ConnectionServices {
  tokens: Tokens;
  /** The built page. */
  folder: string;
  frameBytes: number;
  /** Keeps the port, so that an open page finds the server again after a restart. */
  remembered: Collection<number>;
}

const host = "127.0.0.1";
const tokenId = "page";
const pageCaller: Caller = {
  role: "boss",
  actor: null,
  sender: theBoss,
  cwd: null,
  workspace: null,
  pid: null,
  env: {},
  door: "page",
};

const contentTypes: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".json": "application/json",
};

const securityHeaders = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** The page, on loopback. The token is the first part of each path: a cookie would go to every port of the host. */
export class PageListener {
  readonly #services: PageServices;
  #port = 0;

  constructor(services: PageServices) {
    this.#services = services;
  }

  get url(): string {
    return `http://${host}:${this.#port}/${this.#services.tokens.issue(tokenId)}/`;
  }

  async listen(configuredPort: number | undefined): Promise<void> {
    const { remembered, frameBytes } = this.#services;
    const sockets = new WebSocketServer({ noServer: true, maxPayload: frameBytes });
    const server = createServer((request, response) => void this.#serve(request, response));
    server.on("upgrade", (request, socket, head) => {
      socket.on("error", () => {});
      if (this.#admit(request) !== "ws" || !request.headers.origin)
        return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      sockets.handleUpgrade(
        request,
        socket,
        head,
        (opened) => new Connection(opened, this.#services, { caller: () => pageCaller }),
      );
    });
    const listenOn = (port: number): Promise<unknown> => once(server.listen(port, host), "listening");
    await listenOn(configuredPort ?? remembered.get("port") ?? 0).catch((error: unknown) => {
      if (!configuredPort) return listenOn(0);
      throw new Refusal("port-taken", `page.port ${configuredPort} cannot be used: ${reasonOf(error)}`);
    });
    this.#port = (server.address() as AddressInfo).port;
    if (remembered.get("port") !== this.#port) remembered.put("port", this.#port);
  }

  /** The path after the token, or null if the token, Host or Origin is wrong. */
  #admit({ url = "", headers }: IncomingMessage): string | null {
    const [, token = "", file = ""] = url.match(/^\/([\w.-]+)\/((?:[\w-]+\.)*[\w-]+)?(?:\?.*)?$/) ?? [];
    const isOwnHost = headers.host === `${host}:${this.#port}` || headers.host === `localhost:${this.#port}`;
    const isOwnOrigin = headers.origin === undefined || headers.origin === `http://${headers.host}`;
    return isOwnHost && isOwnOrigin && this.#services.tokens.read(token) === tokenId ? file : null;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const admitted = this.#admit(request);
    if (admitted === null)
      return void response.writeHead(403, securityHeaders).end("Open the address that sb gui prints.\n");
    const file = admitted || "index.html";
    const type = contentTypes[extname(file)];
    const body = type && (await readFile(join(this.#services.folder, file)).catch(() => null));
    if (body) response.writeHead(200, { ...securityHeaders, "content-type": type }).end(body);
    else response.writeHead(404, securityHeaders).end();
  }
}
