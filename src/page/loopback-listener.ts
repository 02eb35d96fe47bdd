import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { WebSocket, WebSocketServer } from "ws";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { theBoss } from "../../machines/message.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { Connection, type ConnectionServices } from "../server/connection.ts";
import type { Caller } from "../server/handler.ts";
import type { Tokens } from "../server/tokens.ts";
import type { PageSettings } from "./settings.ts";

export interface PageServices extends ConnectionServices {
  runtime: Runtime;
  tokens: Tokens;
  settings: PageSettings;
  /** The built page. */
  folder: string;
  frameBytes: number;
}

export interface Door {
  name: "page" | "phone";
  /** The setting that fixes its port. */
  setting: keyof PageSettings;
  serve(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Null refuses a WebSocket. Otherwise it says, whenever asked, whether that browser is still signed in. */
  admit(request: IncomingMessage): (() => boolean) | null;
}

/** HTTP and WebSockets on 127.0.0.1, for browsers that act as the boss. */
export class LoopbackListener {
  readonly #services: PageServices;
  readonly #door: Door;
  readonly #server: Server;
  readonly #connections = new Map<Connection, () => boolean>();
  port = 0;

  constructor(services: PageServices, door: Door, Socket = WebSocket) {
    this.#services = services;
    this.#door = door;
    const sockets = new WebSocketServer({ noServer: true, maxPayload: services.frameBytes, WebSocket: Socket });
    this.#server = createServer((request, response) => door.serve(request, response).catch(() => response.destroy()));
    this.#server.on("upgrade", (request, socket, head) => {
      socket.on("error", () => {});
      const isSignedIn = request.headers.origin && door.admit(request);
      if (!isSignedIn) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n", () => socket.destroy());
      sockets.handleUpgrade(request, socket, head, (opened) => {
        const connection = new Connection(opened, services, { caller: () => this.#caller(isSignedIn) });
        this.#connections.set(connection, isSignedIn);
        opened.on("close", () => this.#connections.delete(connection));
      });
    });
  }

  get origin(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Keeps its port, so that an open page or a tunnel finds the server again after a restart. */
  async listen(): Promise<void> {
    if (this.#server.listening) return;
    const { setting } = this.#door;
    const configured = this.#services.settings[setting];
    const ports = this.#services.runtime.collection<number>("page-port");
    const listenOn = (port: number): Promise<unknown> => once(this.#server.listen(port, "127.0.0.1"), "listening");
    await listenOn(configured ?? ports.get(setting) ?? 0).catch((error: unknown) => {
      if (!configured) return listenOn(0);
      throw new Refusal("port-taken", `page.${setting} ${configured} cannot be used: ${reasonOf(error)}`);
    });
    this.port = (this.#server.address() as AddressInfo).port;
    if (ports.get(setting) !== this.port) ports.put(setting, this.port);
  }

  close(): void {
    this.#server.close();
  }

  /** Ends the connections that are no longer signed in, once the reply to the request that caused it is out. */
  evict(): void {
    this.#services.runtime.transaction.afterCommit(() =>
      setImmediate(() => {
        for (const [connection, isSignedIn] of this.#connections) if (!isSignedIn()) connection.close();
      }),
    );
  }

  #caller(isSignedIn: () => boolean): Caller {
    if (!isSignedIn()) throw new Refusal("signed-out", "this browser is signed out.");
    const door = this.#door.name;
    return { role: "boss", actor: null, sender: theBoss, cwd: null, workspace: null, pid: null, env: {}, door };
  }
}
