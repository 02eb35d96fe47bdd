import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import { promisify } from "node:util";
import type { Step } from "../../machines/actor-view.ts";
import { Client } from "../protocol/client.ts";
import type { Hello } from "../protocol/commands/agent.ts";
import { dial } from "../protocol/dial.ts";
import { statePaths } from "../protocol/paths.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { ScriptedModel } from "./scripted-model.ts";

export type NamedStep = Step & { name: string };

const gitConfig = "[user]\nname = Straw Boss demo\nemail = demo@example.org\n[init]\ndefaultBranch = main\n";

/** A scratch home with its own pi folder and net. Nothing of the user's is read, and `strike` removes it all. */
export class Stage {
  readonly #home = realpathSync(mkdtempSync(join(tmpdir(), "sb-demo-")));
  readonly #repository = join(this.#home, "shop");
  readonly #dist: string;
  readonly #env: Record<string, string>;
  readonly #children: ChildProcessWithoutNullStreams[] = [];

  constructor(dist: string) {
    this.#dist = dist;
    this.#env = {
      HOME: this.#home,
      TMPDIR: this.#home,
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      PI_CODING_AGENT_DIR: join(this.#home, "pi"),
      PI_OFFLINE: "1",
      GIT_CONFIG_NOSYSTEM: "1",
    };
  }

  async build(model: ScriptedModel, files: Record<string, string>): Promise<void> {
    await model.install(join(this.#home, "pi"), { packages: [dirname(this.#dist)] });
    writeFileSync(join(this.#home, ".gitconfig"), gitConfig);
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.#repository, name)), { recursive: true });
      writeFileSync(join(this.#repository, name), content);
    }
    await this.git("init");
    await this.commit("Start the shop");
  }

  async commit(message: string): Promise<void> {
    await this.git("add", "-A");
    await this.git("commit", "-m", message);
  }

  git(...args: string[]): Promise<string> {
    return this.#run("git", args);
  }

  async sb<Result>(...args: string[]): Promise<Result> {
    return JSON.parse(await this.#run(process.execPath, [join(this.#dist, "sb.cjs"), ...args, "--json"]));
  }

  /** Every step from now on, until the signal aborts or the server stops. */
  async watchSteps(signal: AbortSignal): Promise<AsyncIterable<NamedStep>> {
    const [client, steps] = [new Client(), new PassThrough({ objectMode: true })];
    const hello = (): Hello => ({ pid: process.pid, cwd: this.#repository, env: this.#env });
    const { closed } = await dial(statePaths(this.#env).socket, client, hello, signal);
    client.request("actor.watch", {}, { onItem: (step) => steps.write(step) }).catch(() => steps.end());
    void closed.then(() => client.failPending(new Refusal("demo-failed", "its server has gone.")));
    // Requests are taken in order, so the stream is open by this answer.
    await client.request("status", {});
    return steps;
  }

  /** A checkout has a pi of its own; an installed package uses the user's. */
  startPi(name: string): ChildProcessWithoutNullStreams {
    const own = join(this.#dist, "..", "node_modules", ".bin", "pi");
    const options = { cwd: this.#repository, env: this.#env };
    const pi = spawn(existsSync(own) ? own : "pi", ["--mode", "rpc", "--name", name], options);
    this.#children.push(pi);
    pi.stdin.on("error", () => {});
    pi.stdout.resume();
    return pi;
  }

  async strike(): Promise<void> {
    // First, so that no pi starts the server again.
    await this.sb("stop").catch(() => {});
    const running = this.#children.filter(({ pid, exitCode, signalCode }) => pid && exitCode === null && !signalCode);
    await Promise.all(running.map((child) => child.kill() && once(child, "exit")));
    rmSync(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }

  async #run(program: string, args: string[]): Promise<string> {
    const cwd = existsSync(this.#repository) ? this.#repository : this.#home;
    return (await promisify(execFile)(program, args, { cwd, env: this.#env })).stdout;
  }
}
