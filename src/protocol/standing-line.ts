import { existsSync, type FSWatcher, mkdirSync, statSync, watch, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pauseMs } from "../../machines/back-off.ts";
import { Refusal } from "../../machines/refusal.ts";
import { Client } from "./client.ts";
import type { Hello, Welcome } from "./commands/agent.ts";
import type { Line } from "./dial.ts";
import type { Paths } from "./paths.ts";
import { startServer } from "./start-server.ts";

export interface LineOwner {
  hello(): Hello;
  onWelcome(welcome: Welcome): void;
  /** `lasting` is a refusal of the hello: the line has given up. */
  onDown(why: Refusal, lasting: boolean): void;
}

const slowestRetryMs = 30_000;
/** One agent's attempt to start the server stands for all for this long. */
const startStampMs = 3000;
/** The server's own troubles. Any other refusal is its verdict on this agent. */
const passingRefusals = new Set([
  "no-server",
  "start-failed",
  "failed",
  "not-saved",
  "crashed",
  "restarting",
  "held",
  "stopping",
]);

/** An agent's connection. It comes back by itself, and starts the server unless that was stopped on purpose. */
export class StandingLine {
  readonly client = new Client();
  readonly #dist: string;
  readonly #paths: Paths;
  readonly #owner: LineOwner;
  readonly #closing = new AbortController();
  #hasSeenStop = false;
  /** Why there is no connection; undefined while there is one, or the first attempt is under way. */
  down: Refusal | undefined;
  connected = false;

  constructor(dist: string, paths: Paths, owner: LineOwner) {
    this.#dist = dist;
    this.#paths = paths;
    this.#owner = owner;
  }

  async keepUp(): Promise<void> {
    const { signal } = this.#closing;
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        const line = await this.#dialOrStart();
        const welcome = await line.welcome.catch((error: unknown) => {
          line.close();
          throw error;
        });
        failures = 0;
        this.#hasSeenStop = false;
        this.connected = true;
        this.down = undefined;
        this.#owner.onWelcome(welcome);
        await line.closed;
        this.connected = false;
        if (!signal.aborted)
          this.#owner.onDown(new Refusal("no-server", "the connection to the server was lost."), false);
      } catch (error) {
        if (signal.aborted) return;
        this.down = error instanceof Refusal ? error : new Refusal("no-server", String(error));
        const lasting = !passingRefusals.has(this.down.code);
        if (lasting || this.down.code === "start-failed" || this.isStopped()) this.client.failPending(this.down);
        this.#owner.onDown(this.down, lasting);
        if (lasting) return;
      }
      const ms = pauseMs({ firstMs: 50, longestMs: slowestRetryMs }, failures) * (1 + Math.random());
      // A socket shows a moment before it answers, so a miss then must not cost the long pause again.
      if ((await this.#pause(ms)) === "socket") failures = 0;
    }
  }

  /** A stop holds until a server is back. Its marker also goes when the state folder is deleted, as to uninstall. */
  isStopped(): boolean {
    const isMarked = existsSync(this.#paths.stopped);
    this.#hasSeenStop ||= isMarked;
    return isMarked || (this.#hasSeenStop && !existsSync(this.#paths.socket));
  }

  close(): void {
    this.#closing.abort();
    this.client.failPending(new Refusal("no-server", "the session has ended."));
  }

  async #dialOrStart(): Promise<Line> {
    // Loaded only now: ws is most of the extension's weight.
    const { dial } = await import("./dial.ts");
    const { signal } = this.#closing;
    const attempt = (): Promise<Line> => dial(this.#paths.socket, this.client, () => this.#owner.hello(), signal);
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted || this.isStopped() || !this.#claimStart()) throw error;
      await startServer(this.#dist, this.#paths, signal);
      return attempt();
    }
  }

  /** Only spares the computer a hundred starts at once. The server's lock is what makes it one. */
  #claimStart(): boolean {
    const stamp = join(this.#paths.state, "starting");
    const age = Date.now() - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (Math.abs(age) < startStampMs) return false;
    mkdirSync(this.#paths.state, { recursive: true, mode: 0o700 });
    writeFileSync(stamp, String(process.pid), { mode: 0o600 });
    return true;
  }

  /** Ends early when the server's socket appears, and when its folder goes or comes. */
  #pause(ms: number): Promise<"socket" | "over"> {
    const { signal } = this.#closing;
    return new Promise((resolve) => {
      let watcher: FSWatcher | undefined;
      const end = (why: "socket" | "over"): void => {
        clearTimeout(timer);
        watcher?.close();
        signal.removeEventListener("abort", wake);
        resolve(why);
      };
      const wake = (): void => end("over");
      const timer = setTimeout(wake, signal.aborted ? 0 : ms);
      signal.addEventListener("abort", wake);
      try {
        const { socket } = this.#paths;
        const folder = dirname(socket);
        watcher = watch(existsSync(folder) ? folder : dirname(folder), (_, changed) => {
          if (changed === basename(socket)) end("socket");
          // Every start touches the folder, also one that fails, so this must not make the pauses short again.
          else if (changed === basename(folder)) wake();
        }).on("error", wake);
      } catch {
        // Without a folder, or out of watches, the timer alone wakes it.
      }
    });
  }
}
