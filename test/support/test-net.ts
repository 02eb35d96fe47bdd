import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { identify, processes } from "../../src/procs/processes.ts";
import { Client } from "../../src/protocol/client.ts";
import { dial } from "../../src/protocol/dial.ts";
import { statePaths } from "../../src/protocol/paths.ts";
import { isListening } from "../../src/protocol/start-server.ts";
import { Changes } from "./changes.ts";
import { TestModel } from "./model.ts";
import { Pi, root } from "./pi.ts";

export const dist = join(root, "dist");

/** git's maintenance would follow each commit, and newer ones detach it, so that it races the removal of the home. */
const gitConfig = `[user]
name = Test
email = test@example.org
[init]
defaultBranch = main
[maintenance]
auto = false
`;

/** Whether an actor view is in a state, given as its path or the end of it. */
export const isIn = (actor, state) => actor.states.some((path) => `.${path}.`.includes(`.${state}.`));

/**
 * A scratch home with its own state folder, scripted model and server. Every process gets a minimal environment.
 *
 * Options: `config` (config.json), `settings` (pi's), `env` (added for every process), `up` (false: no server yet).
 */
export class TestNet {
  home = realpathSync(mkdtempSync(join(tmpdir(), "sb-")));
  model = new TestModel();
  /** The newest view of every actor seen, by id, kept by a `net.watch` stream. */
  views = new Map();
  #changes = new Changes();
  #cleanups = [];
  #watching;
  #server;

  constructor(options = {}) {
    this.options = options;
    this.env = {
      HOME: this.home,
      PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
      LANG: "C.UTF-8",
      PI_CODING_AGENT_DIR: join(this.home, "pi"),
      PI_OFFLINE: "1",
      GIT_CONFIG_NOSYSTEM: "1",
      ...options.env,
    };
    if (process.env.SHAKE) {
      this.env.SHAKE = process.env.SHAKE;
      this.preload(join(import.meta.dirname, "shake.cjs"));
    }
    this.paths = statePaths(this.env);
  }

  async start() {
    const { config, settings, up = true } = this.options;
    await this.model.server.install(this.paths.agent, { packages: [root], ...settings });
    this.write(".gitconfig", gitConfig);
    // A spare pi for the towers costs a start, so only a test that asks for one gets it.
    this.write(this.paths.config, JSON.stringify({ ...config, towerRuns: { spare: false, ...config?.towerRuns } }), {
      mode: 0o600,
    });
    if (up) await this.up();
  }

  /** Loads a script into each Node process that is started from now on. */
  preload(script) {
    this.env.NODE_OPTIONS = `${this.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(script)}`;
  }

  /** Runs before the net is removed. */
  onClose(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** Writes a file, by a path that is absolute or in the home. */
  write(path, content, options) {
    const file = path.startsWith("/") ? path : join(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, options);
    return file;
  }

  git(cwd, ...args) {
    return execFileSync("git", args, { cwd, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** A repository with one commit on main. */
  repo(name = "app", files = { "README.md": "# App\n" }) {
    const folder = join(this.home, name);
    for (const [file, content] of Object.entries(files)) this.write(join(folder, file), content);
    for (const args of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", "Start"],
    ])
      this.git(folder, ...args);
    return folder;
  }

  /** Runs the real `sb`. A last argument that is an object holds `cwd`, `env` and `input`. */
  sb(...args) {
    const { cwd = this.home, env, input } = typeof args.at(-1) === "object" ? args.pop() : {};
    const options = { cwd, env: { ...this.env, ...env }, maxBuffer: 1 << 28 };
    return new Promise((resolve) => {
      const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr });
      execFile(process.execPath, [join(dist, "sb.cjs"), ...args], options, done)
        .stdin.on("error", () => {})
        .end(input);
    });
  }

  /** Runs `sb … --json`, and throws unless it succeeds. */
  async json(...args) {
    const options = typeof args.at(-1) === "object" ? args.pop() : {};
    const { code, stdout, stderr } = await this.sb(...args, "--json", options);
    if (code !== 0) throw new Error(`sb ${args.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Starts the server unless it runs, and watches it. */
  async up() {
    this.status = await this.json("up");
    await this.watch();
  }

  /** Connects `net.boss`, a protocol client with the boss's rights, to the running server. */
  async watch() {
    this.#watching?.close();
    const { client, line } = await this.connect();
    this.boss = client;
    this.#watching = line;
    this.status = await client.request("status", {});
    this.#server = identify(this.status.pid);
    const first = Promise.withResolvers();
    const onItem = ({ actors }) => {
      for (const actor of actors) this.views.set(actor.id, actor);
      this.#changes.notify();
      first.resolve();
    };
    client.request("net.watch", {}, { onItem }).catch(() => {});
    await first.promise;
    onItem({
      actors: await client
        .request("actor.ls", { all: true })
        .then((all) => all.filter(({ id, seq }) => seq > (this.views.get(id)?.seq ?? 0))),
    });
  }

  /** Waits until a pi has started a server by itself, then watches it. A socket file gives no event to wait on. */
  async serverStarted() {
    for (;;) {
      try {
        return await this.watch();
      } catch (error) {
        // Asked by connecting, since a killed server's socket listens until its last thread is gone.
        if (error.code !== "no-server") throw error;
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    }
  }

  /** A protocol client: the boss, or with `agent` an agent without a pi. */
  async connect({ cwd = this.home, env, agent } = {}) {
    const client = new Client();
    const hello = () => ({ pid: process.pid, cwd, env: { ...this.env, ...env }, agent });
    const line = await dial(this.paths.socket, client, hello);
    this.onClose(line.close);
    return { client, line, welcome: await line.welcome };
  }

  /** A member that is only a protocol client: quick, for tests that need no pi. `messages` holds what it was pushed. */
  async agent(name, { cwd, env, sessionId = crypto.randomUUID(), transcript, startedAt } = {}) {
    const client = new Client();
    const messages = [];
    client.onPush("messages", (deliveries) => {
      messages.push(...deliveries);
      this.#changes.notify();
    });
    const agent = { sessionId, name, transcript, startedAt, sharesProcess: true };
    const hello = () => ({ pid: process.pid, cwd: cwd ?? this.home, env: { ...this.env, ...env }, agent });
    const line = await dial(this.paths.socket, client, hello);
    this.onClose(line.close);
    const { id, token } = (await line.welcome).agent;
    const received = (text) =>
      this.until(() => messages.find(({ content }) => content.includes(text)), `a message with ${text}`);
    return { id, token, sessionId, client, line, messages, received, request: client.request.bind(client) };
  }

  /** Starts a real pi. Unless `join` is false, waits until it is in the net. */
  async pi({ cwd = this.home, name, env, args = [], join = true } = {}) {
    const pi = new Pi({ cwd, env: { ...this.env, ...env }, args: [...(name ? ["--name", name] : []), ...args] });
    this.onClose(() => pi.kill());
    if (!join) return pi;
    pi.id = (await this.actor((actor) => actor.pid === pi.pid && isIn(actor, "online"))).id;
    await pi.event(({ method, statusText }) => method === "setStatus" && statusText?.includes(" · "));
    return pi;
  }

  /** Waits for a condition, looking again after each commit of the server. */
  until(look, what = look) {
    const seen = () => [...this.views.values()].map(({ name, states }) => `${name}: ${states}`).join("\n");
    return this.#changes.until(look, () => `${what}\n${seen()}`);
  }

  /** Waits for an actor, by a predicate or by its id or name, and optionally for one of its states. */
  actor(who, state) {
    const isIt = typeof who === "function" ? who : ({ id, name }) => id === who || name === who;
    return this.until(
      () => [...this.views.values()].find((actor) => isIt(actor) && (!state || isIn(actor, state))),
      `${who} ${state ?? ""}`,
    );
  }

  /** An actor's journal as event names, with `!code` after a refused one. */
  async log(who) {
    const steps = await this.boss.request("actor.log", { who });
    return steps.map(({ event, refusal }) => (refusal ? `${event}!${refusal.code}` : event));
  }

  async killServer() {
    process.kill(this.status.pid, "SIGKILL");
    await this.#watching.closed;
    // Its listening socket can outlast its connections by a moment.
    await processes.end(this.#server);
  }

  async close() {
    this.write(this.paths.stopped, "");
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    // Only a server knows every headless pi, so one is started to end them if the test left none.
    const hasHeadless = [...this.views.values()].some(
      ({ pid, position }) => pid && position !== "member" && position !== "main",
    );
    if (hasHeadless && !(await isListening(this.paths.socket))) await this.sb("up");
    if (await isListening(this.paths.socket)) await this.sb("stop");
    if (this.#server) await processes.end(this.#server);
    this.model.server.close();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
