import { execFileSync } from "node:child_process";
import { mkdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../../src/protocol/client.ts";
import { dial } from "../../../src/protocol/dial.ts";
import { dispatch } from "../../fleet/support.ts";
import { longSession } from "../../page/crowd.ts";
import { openSocket } from "../../page/http.ts";
import { call } from "../../support/model.ts";
import { TestNet } from "../../support/test-net.ts";
import { drive, toggle, unlimited } from "../load.ts";
import { StandIns } from "./stand-ins.ts";

export const sizes = {
  small: { agents: 0, ended: 2, messages: 10, events: 0, cars: 2, calls: 10, letters: 2, entries: 20 },
  large: {
    agents: 995,
    ended: 2000,
    messages: 5000,
    events: 30_000,
    cars: 300,
    calls: 30_000,
    letters: 300,
    entries: 10_000,
  },
};

const config = {
  limits: { ...unlimited.config.limits, inbox: 100_000 },
  planFirst: false,
  // The run that the sweep holds open takes the only place, so no other tower starts a pi.
  towerRuns: { max: 1, turns: 1000 },
  breakers: { exchanges: null, spawns: null },
  openedMains: { perTower: 100, perSender: 100 },
  queue: { desktop: false },
  keepAwake: false,
};

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function inBatches(count, make) {
  const made = [];
  while (made.length < count)
    made.push(...(await Promise.all(times(Math.min(100, count - made.length), (index) => make(made.length + index)))));
  return made;
}

/** A real pi whose model makes each tool call that it is handed. */
class Puppet {
  #request = Promise.withResolvers();
  #turn;

  constructor(model) {
    const step = (request) => {
      this.#turn = Promise.withResolvers();
      this.#request.resolve(request);
      return this.#turn.promise;
    };
    this.prompt = model.script(...times(1000, () => step));
    this.ready = this.#request.promise;
  }

  start(tool, args) {
    this.#request = Promise.withResolvers();
    this.#turn.resolve(call(tool, args));
  }

  /** Resolves with the tool's result, as the model gets it. */
  async call(tool, args) {
    this.start(tool, args);
    return (await this.#request.promise).messages.findLast(({ role }) => role === "tool").text;
  }
}

/**
 * A net to sweep. Both sizes have the same cast in the repository `app`: `lead` (a real pi, main and integrator), `typist`
 * (a real pi for `/boss`), `peer` (a main), `paned` (in tmux), `sdk` (a Claude Code session), a watchdog and a tower's run
 * (real pis). `size` adds the rest.
 */
export class World extends TestNet {
  #count = 0;

  constructor(size, { relay, teammate, box }) {
    super({ config, up: false });
    Object.assign(this, { size, relay, teammate, box });
  }

  unique = (prefix) => `${prefix}-${this.#count++}`;
  ask = (command, input = {}) => this.boss.request(command, input);

  folder(name = this.unique("folder")) {
    mkdirSync(join(this.home, name), { recursive: true });
    return join(this.home, name);
  }

  /** Asks until it is so. A stream of changes would add its own cost to every command. */
  async settled(look) {
    for (const deadline = Date.now() + 10_000; Date.now() < deadline; await sleep(3)) {
      const found = await look();
      if (found) return found;
    }
    throw new Error(`timed out waiting for ${look}`);
  }

  reaches = (who, state) =>
    this.settled(async () => (await this.ask("actor.show", { who })).states.some((path) => path.includes(state)));

  /** New branches off main, each with one commit. */
  branches(count) {
    const names = times(count, () => this.unique("feat"));
    const commitOf = (name) =>
      `commit refs/heads/${name}\ncommitter T <t@example.org> 1700000000 +0000\ndata 0\nfrom refs/heads/main^0\nM 644 inline ${name}\ndata 0\n\n`;
    execFileSync("git", ["fast-import", "--quiet"], {
      cwd: this.app,
      env: this.env,
      input: names.map(commitOf).join(""),
    });
    return names;
  }

  /** The first item of a stream. */
  first(client, command, input, options) {
    const stop = new AbortController();
    return new Promise((onItem, reject) =>
      client.call(command, input, { ...options, onItem, signal: stop.signal }).then(onItem, reject),
    ).finally(() => stop.abort());
  }

  async openPage() {
    const { url } = await this.ask("status");
    this.page = (await openSocket(this, `${url.replace(/^http/, "ws")}ws`, { Origin: new URL(url).origin })).client;
  }

  async start() {
    await super.start();
    this.status = await this.json("up");
    this.app = this.repo("app", {
      ".straw-boss.json": JSON.stringify({ check: "true", remote: false, maxCars: 100, departAfterSeconds: 3600 }),
    });
    this.boss = (await this.connect({ cwd: this.app })).client;
    await this.openPage();
    await this.#cast();
    await this.#crowd();
    await this.#history();
    await this.#team();
    const { folder } = await this.json("backup", this.folder());
    this.databaseBytes = statSync(join(folder, "net.db")).size;
  }

  async #realPi(name) {
    const pi = await this.pi({ cwd: this.app, name, join: false });
    await pi.event(({ statusText }) => statusText === `sb: ${name} · member`);
    return pi;
  }

  async #cast() {
    const [lead, typist] = await Promise.all([this.#realPi("lead"), this.#realPi("typist")]);
    this.typist = typist;
    this.standIns = new StandIns(this);
    const transcript = longSession(this, this.size.entries);
    const agent = { sessionId: "peer", name: "peer", transcript, sharesProcess: true, command: this.standIns.command };
    const { client, welcome } = await this.connect({ cwd: this.app, agent });
    this.peer = { ...welcome.agent, client, request: client.request.bind(client) };
    for (const who of ["lead", "typist", "peer"]) await this.ask("session.promote", { who });
    await this.ask("session.duty", { who: "lead", duty: "integrator", reason: "To hold cars" });

    const [main, watchdog] = times(2, () => new Puppet(this.model));
    this.puppets = { main, watchdog };
    await this.standIns.real(async () => {
      await lead.rpc("prompt", { message: main.prompt });
      await dispatch(this.peer, "watchdog", watchdog.prompt, { agent: "watchdog" });
      await Promise.all([main.ready, watchdog.ready]);
    });
    await this.wakeTower();
    const { worktree } = await dispatch(this.peer, "worker", "Work", { agent: "worker" });
    await this.reaches("worker", "running");
    this.write(join(worktree.path, "work.txt"), "work\n");
    this.git(worktree.path, "add", "-A");
    this.git(worktree.path, "commit", "-qm", "Work");
    await this.ask("actor.stop", { who: "worker" });

    const socket = join(this.home, "tmux");
    const tmux = (...args) =>
      execFileSync("tmux", ["-f", "/dev/null", "-S", socket, ...args], { env: this.env, encoding: "utf8" }).trim();
    const format = "#{pid} #{pane_id} #{pane_pid}";
    const [server, pane, pid] = tmux("new-session", "-dPF", format, "cat", "-").split(" ");
    this.onClose(() => tmux("kill-server"));
    const env = { ...this.env, TMUX: `${socket},${server},0`, TMUX_PANE: pane };
    const hello = { pid: Number(pid), cwd: this.folder("paned"), env, agent: { sessionId: "paned", name: "paned" } };
    this.paned = await this.joinAs(hello);

    const claude = { program: "claude", sessionId: "sdk", name: "sdk", sharesProcess: true };
    this.sdk = await this.joinAs({ pid: process.pid, cwd: this.folder("sdk"), env: this.env, agent: claude });
    this.hooks = await this.connect({ cwd: this.folder("hooked") });
  }

  /** Starts the tower's run, a real pi. `run` is then a protocol client that calls in its name. */
  async wakeTower() {
    const tower = new Puppet(this.model);
    this.puppets.tower = tower;
    const token = await this.standIns.real(async () => {
      const { id, desk } = await this.ask("tower", { text: tower.prompt, wait: 0 });
      [this.bossMessage, this.tower] = [id, desk.id];
      await tower.ready;
    });
    this.run = {
      id: token.split(".")[0],
      ...(await this.connect({ cwd: this.app, env: { STRAW_BOSS_TOKEN: token } })),
    };
  }

  async joinAs(hello) {
    const client = new Client();
    const line = await dial(this.paths.socket, client, () => hello);
    this.onClose(line.close);
    return { ...(await line.welcome).agent, client, request: client.request.bind(client) };
  }

  /** Twenty to a workspace and five to a tab, each with a todo; one in five holds a claim, and one in ten waits for the boss. */
  async #crowd() {
    const { agents, calls } = this.size;
    const charge = (index) =>
      `${JSON.stringify({ type: "message", timestamp: new Date(Date.now() - index * 3_600_000), message: { model: "m", usage: { input: 1000, cost: { total: 0.0001 } } } })}\n`;
    const spent = times(Math.ceil(calls / (agents || 1)), (index) => charge(index * 20))
      .reverse()
      .join("");
    this.crowd = await inBatches(agents || 1, async (index) => {
      const agent = await this.agent(`agent-${index}`, {
        cwd: this.folder(`project-${Math.floor(index / 20)}`),
        env: { STRAW_BOSS_TAB: `tab-${Math.floor(index / 5)}` },
        transcript: this.write(`sessions/${index}.jsonl`, spent),
      });
      if (index % 5 === 0) await agent.request("session.promote", {});
      if (index % 5 === 1) await agent.request("claims.change", { claim: [`src/part-${index}`] });
      await agent.request("session.todo", { action: "create", subject: `Build part ${index}`, status: "in_progress" });
      await toggle(agent);
      if (index % 10 === 2) agent.request("ask", { question: `Which way for part ${index}?` }).catch(() => {});
      return agent;
    });
  }

  async #history() {
    const { crowd, size } = this;
    await inBatches(size.ended, async (index) => {
      const agent = await this.agent(`past-${index}`, { cwd: this.app });
      await agent.request("session.quit", {});
      agent.line.close();
    });
    await inBatches(size.messages, async (index) => {
      const to = crowd[index % crowd.length];
      const { id } = await this.peer.request("send", { to: to.id, message: `Part ${index} is merged.` });
      await to.request("agent.delivered", { ids: [id] });
    });
    const turnOf = (agent) => async () => [await toggle(agent), await toggle(agent)];
    await drive(crowd.filter((_, index) => index % 10 === 5).map(turnOf), size.events / 2);
    await this.ask("train.add", { branches: this.branches(size.cars) });
    await this.ask("train.depart");
    await this.ask("train.wait");
  }

  /** A new team of this computer's, or of the teammate's, for a folder of its own. */
  async newTeam(founder = this, dir = this.folder()) {
    const token = await this.relay.quickToken();
    return (await founder.ask("link.create", { relay: this.relay.origin, dir, token })).team;
  }

  /** The teammate asks to join a team. */
  async knock(team) {
    const { invite } = await this.ask("link.invite", { team });
    const { words } = await this.teammate.ask("link.join", { invite, dir: this.folder() });
    const fits = ({ choices }) => choices.includes(words);
    return { id: (await this.settled(async () => (await this.ask("link.requests")).find(fits))).id, words };
  }

  async admit(team) {
    await this.ask("link.approve", await this.knock(team));
    const hasEntered = ({ id, members }) => id === team && members.filter(({ online }) => online).length === 2;
    await this.settled(async () => (await this.ask("link")).teams.some(hasEntered));
    return team;
  }

  async #boxJoins() {
    const { box, team } = this;
    const [remote, dir] = [join(this.home, "remote.git"), join(box.home, basename(this.home))];
    this.git(this.home, "clone", "-q", "--bare", "--single-branch", this.app, remote);
    this.git(this.app, "remote", "add", "origin", remote);
    this.git(this.app, "fetch", "-q");
    box.git(box.home, "clone", "-q", remote, dir);
    box.folders.push(dir);
    box.setPolicy({ dispatch: [{ who: ["members"], folders: box.folders }], slots: 50 });
    await box.ask("link.join", { invite: (await this.ask("link.invite", { team, box: box.id })).invite, dir });
    await this.settled(async () => (await this.ask("link")).teams[0].members.some((member) => member.box));
  }

  async #team() {
    await this.ask("link.on", { name: "sweeper" });
    this.team = await this.admit(await this.newTeam(this, this.app));
    await this.#boxJoins();
    const device = this.teammate.id;
    await inBatches(this.size.letters, () => this.ask("link.send", { device, message: "How far are you?" }));
  }
}
