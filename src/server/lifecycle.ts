import { existsSync, rmSync, writeFileSync } from "node:fs";
import { flushCompileCache } from "node:module";
import { setImmediate as nextTick } from "node:timers/promises";
import type { Subject } from "../../actors/core.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { type Paths, socketIsFile } from "../protocol/paths.ts";
import { restartExitCode, spawnServer } from "../protocol/start-server.ts";
import { readConfig } from "./config.ts";
import type { Dispatcher } from "./dispatcher.ts";

/** What is not done by then stays in the outbox, for the next server. */
const stopMs = 10_000;

export interface LifecycleParts {
  runtime: Runtime;
  dispatcher: Dispatcher;
  paths: Paths;
  dist: string;
  subjects: readonly Subject[];
  /** Closes the log and the database. */
  close(): Promise<void>;
}

export class Lifecycle {
  readonly #parts: LifecycleParts;
  #leaving = false;

  constructor(parts: LifecycleParts) {
    this.#parts = parts;
  }

  start(): void {
    const { runtime, paths, subjects } = this.#parts;
    runtime.start();
    for (const subject of subjects) subject.start?.();
    // An `sb stop` that came while this server was starting found nobody listening, and left only its marker.
    setImmediate(() => existsSync(paths.stopped) && void this.stop());
  }

  /** On purpose: headless agents are interrupted, and no pi starts the server again until `sb up`. */
  async stop(): Promise<void> {
    const { dispatcher, paths, subjects } = this.#parts;
    writeFileSync(paths.stopped, "", { mode: 0o600 });
    dispatcher.stopping = true;
    const signal = AbortSignal.timeout(stopMs);
    await Promise.allSettled(subjects.map(async (subject) => subject.stop?.(signal)));
    this.leave();
  }

  /** Ends the process once the open batch is committed and answered. Agents work on. */
  leave(then: () => void = () => {}): void {
    if (this.#leaving) return;
    this.#leaving = true;
    void this.#exit(then);
  }

  /** Refuses, and serves on, if the next server would not start on config.json. */
  reload(): void {
    readConfig(this.#parts.paths.config);
    this.restart();
  }

  /** Leaves, and has the newest package's server follow. Under `sb serve` that is for it to start. */
  restart(): void {
    const { dist, paths } = this.#parts;
    this.leave(() => (process.connected ? process.exit(restartExitCode) : spawnServer(dist, paths)));
  }

  async #exit(then: () => void): Promise<void> {
    const { runtime, paths, close } = this.#parts;
    if (socketIsFile) rmSync(paths.socket, { force: true });
    runtime.log.info({}, "server ends");
    await runtime.transaction.committed().catch(() => {});
    await nextTick();
    await close();
    then();
    if (process.connected) process.exit(0);
    // An exit waits for V8's threads. If that stuck, agents would stay connected to a server that is gone, and
    // nobody reads a detached server's exit code.
    flushCompileCache();
    process.kill(process.pid, "SIGKILL");
  }
}
