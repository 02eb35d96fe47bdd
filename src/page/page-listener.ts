import type { IncomingMessage } from "node:http";
import type { Collection } from "../../actors/runtime/ports.ts";
import { LoopbackListener, type PageServices } from "./loopback-listener.ts";
import { Phones } from "./phones.ts";
import { answer, serveFile } from "./serve-file.ts";

/** A browser that is slow to start still gets in, though a flood of queue items makes a ticket each. */
const ticketsKept = 1000;
const ticketMs = 10 * 60_000;

/** The page, on loopback. The token is the first part of each path: a cookie would go to every port of the host. */
export class PageListener {
  readonly phones: Phones;
  readonly #services: PageServices;
  readonly #listener: LoopbackListener;
  /** How often the token was rotated. */
  readonly #rotations: Collection<number>;
  /** When each expires, oldest first. */
  readonly #tickets = new Map<string, number>();

  constructor(services: PageServices) {
    this.#services = services;
    this.#rotations = services.runtime.collection("page-rotations");
    this.phones = new Phones(services, () => this.#token.slice(this.#tokenId.length + 1));
    this.#listener = new LoopbackListener(services, {
      name: "page",
      setting: "port",
      admit: (request) => {
        const tokenId = this.#tokenId;
        return this.#fileOf(request) === "ws" ? () => tokenId === this.#tokenId : null;
      },
      serve: async (request, response) => {
        const file = this.#fileOf(request);
        if (file !== null) await serveFile(services.folder, file || "index.html", request, response);
        else if (this.#redeems(request)) answer(response.setHeader("location", this.url), 303);
        else answer(response, 403, "Open the address that sb gui prints.\n");
      },
    });
  }

  get url(): string {
    return `${this.#listener.origin}/${this.#token}/`;
  }

  /** An address that leads to the page once. A browser's command line is open to every user, for as long as it runs. */
  newTicket(): string {
    const [oldest = ""] = this.#tickets.keys();
    if (this.#tickets.size >= ticketsKept) this.#tickets.delete(oldest);
    const ticket = crypto.randomUUID();
    this.#tickets.set(ticket, this.#services.runtime.clock.now() + ticketMs);
    return `${this.#listener.origin}/open/${ticket}`;
  }

  async listen(): Promise<void> {
    await this.#listener.listen();
    await this.phones.resume();
  }

  /** Signs everyone out, and returns the new address. */
  rotate(): string {
    this.#rotations.put("count", (this.#rotations.get("count") ?? 0) + 1);
    this.#tickets.clear();
    this.#listener.evict();
    this.phones.turnOff();
    return this.url;
  }

  get #token(): string {
    return this.#services.tokens.issue(this.#tokenId);
  }

  get #tokenId(): string {
    return `page${this.#rotations.get("count") ?? ""}`;
  }

  #hasOwnHeaders({ headers }: IncomingMessage): boolean {
    const { port } = this.#listener;
    const isOwnHost = headers.host === `127.0.0.1:${port}` || headers.host === `localhost:${port}`;
    return isOwnHost && (headers.origin === undefined || headers.origin === `http://${headers.host}`);
  }

  #redeems(request: IncomingMessage): boolean {
    const code = request.url?.match(/^\/open\/([\w-]+)$/)?.[1];
    if (!code || !this.#hasOwnHeaders(request)) return false;
    const expiresAt = this.#tickets.get(code) ?? 0;
    this.#tickets.delete(code);
    return this.#services.runtime.clock.now() < expiresAt;
  }

  /** The path after the token, or null if the token, Host or Origin is wrong. */
  #fileOf(request: IncomingMessage): string | null {
    const [, token = "", file = ""] = request.url?.match(/^\/([\w.-]+)\/([^?]*)/) ?? [];
    return this.#hasOwnHeaders(request) && this.#services.tokens.read(token) === this.#tokenId ? file : null;
  }
}
