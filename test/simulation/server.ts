import { rehomeOrphanedResults } from "../../actors/hosts/orphans.ts";
import { Mail } from "../../actors/mail/mail.ts";
import { Environments } from "../../actors/presence/environments.ts";
import { Presence } from "../../actors/presence/presence.ts";
import { neededNow } from "../../actors/retention/needed.ts";
import { Retention } from "../../actors/retention/retention.ts";
import { Runtime } from "../../actors/runtime/runtime.ts";
import { Sessions } from "../../actors/session/sessions.ts";
import { Subagents } from "../../actors/subagent/subagents.ts";
import { charts } from "../../machines/charts.ts";
import { wireClaims } from "../../src/claims/wire.ts";
import { commands } from "../../src/protocol/commands/index.ts";
import { wireQueue } from "../../src/queue/wire.ts";
import { actorHandlers } from "../../src/server/commands/actor.ts";
import { agentHandlers } from "../../src/server/commands/agent.ts";
import { mailHandlers } from "../../src/server/commands/mail.ts";
import { sessionHandlers } from "../../src/server/commands/session.ts";
import { subagentHandlers } from "../../src/server/commands/subagent.ts";
import { Connection } from "../../src/server/connection.ts";
import { Dispatcher } from "../../src/server/dispatcher.ts";
import { Reception } from "../../src/server/reception.ts";
import { systemClock } from "../../src/server/system-clock.ts";
import { wireTower } from "../../src/tower/wire.ts";
import { wireTrain } from "../../src/train/wire.ts";
import { wireFleet } from "./fleet.ts";
import { launchPi } from "./workload/launched.ts";

const plantedCrash = new Error("a crash that the simulation caused");

const explained = /disk is full|fatal: out of memory/;
const tokens = { issue: (id) => `${id}.seal`, read: (token) => /^(.+)\.seal$/.exec(token)?.[1] ?? null };

/** Whatever the product logs as an error is a bug, unless a fault explains it. */
function logOf(world) {
  function error({ err, ...fields }, message) {
    if (!world.server || err === plantedCrash || explained.test(err?.message)) return;
    world.fail("no unexpected error", `${message} ${JSON.stringify(fields)}: ${err?.stack ?? err}`);
  }
  const warn = (fields, message) => fields.err instanceof TypeError && error(fields, message);
  return { info() {}, warn, error };
}

function launcherOf(world, server) {
  return {
    start: (launch, onExit, tab) =>
      world
        .outside(world.dice.between(1, 10), () => {
          if (world.faults.strikes("launch fails")) return null;
          const process = launchPi(world, launch, { tab, token: tokens.issue(launch.actor) });
          process.atExit.push(() => world.time.after(1, onExit, server));
          return { pid: process.pid, start: process.start };
        })
        .then((started) => started ?? Promise.reject(new Error("pi could not be started"))),
    transcriptPath: (actor, name = "session") => `/state/${actor}/${name}.jsonl`,
    errorOutput: async () => "",
    lastWords: async (transcript) => world.fileAt(transcript).lastWords,
  };
}

function worktreesOf(world) {
  const inGit = ({ repository }, work) =>
    world.outside(world.dice.between(2, 40), () => work(world.repositories.get(repository).refs));
  return {
    plan: ({ main }, { name }) =>
      inGit({ repository: main }, (refs) => ({
        repository: main,
        path: main,
        branch: name,
        base: refs.get("refs/heads/main"),
      })),
    ensure: (worktree) =>
      inGit(worktree, (refs) =>
        refs.set(`refs/heads/${worktree.branch}`, refs.get(`refs/heads/${worktree.branch}`) ?? worktree.base),
      ),
    inspect: (worktree) =>
      inGit(worktree, (refs) => ({ head: refs.get(`refs/heads/${worktree.branch}`), commits: 1, uncommitted: [] })),
  };
}

function hostsOf(world) {
  async function locate({ pid, cwd }) {
    const process = world.computer.processes.get(pid) ?? {};
    const place = { workspace: cwd, project: cwd, tab: process.tab ?? null, pane: world.computer.paneOf(process) };
    return { place, isGuess: false };
  }
  return {
    placement: { locate, workspaceMeant: ({ workspace }) => workspace },
    panes: { hasFocus: async () => false },
  };
}

/** One life of the server: `src/server/main.ts`, with the simulated world behind the ports. */
export class Server {
  #world;
  #sockets = [];
  #subjects;
  #reception;

  constructor(world, process) {
    this.#world = world;
    this.process = process;
    process.atExit.push(() => {
      for (const socket of this.#sockets) socket.close();
    });
  }

  start() {
    const world = this.#world;
    const { config } = world;
    const runtime = new Runtime({ store: world.disk, clock: systemClock, log: logOf(world) }, charts);
    const processes = world.computer.port();
    const presence = new Presence(runtime, processes);
    const mail = new Mail(runtime, presence, config.limits);
    const launcher = launcherOf(world, this.process);
    const core = { runtime, presence, processes, mail, launcher, environments: new Environments({}) };
    const worktrees = worktreesOf(world);
    const net = {
      core,
      config,
      tokens,
      paths: { state: "/state", agent: "/agent" },
      dist: "/dist",
      piCommand: { program: () => [], remember() {} },
      dispatcher: new Dispatcher(runtime, commands, config.limits.requestsPerSecond),
      sessions: new Sessions(core, config),
      subagents: new Subagents(core, worktrees, config.limits),
      hosts: hostsOf(world),
      box: { units: { ledBy() {} } },
    };
    this.net = net;
    net.subagents.usePanes(world.computer.panes(launcher.start));
    rehomeOrphanedResults(core, { waitMs: 60_000, towerOf: (workspace) => net.tower.towers.open(workspace).id });
    net.tower = wireTower(net);
    net.claims = wireClaims(net);
    net.train = wireTrain(net);
    net.queue = wireQueue(net);
    net.fleet = wireFleet(world, net);
    const rules = {
      isNeeded: () => neededNow(core, net.subagents),
      clearUp: async () => runtime.transaction.atomically(() => mail.failUnaddressed()),
    };
    const retention = config.keepDays === null ? {} : new Retention(runtime, rules, config.keepDays);
    net.dispatcher.handle({
      ...agentHandlers(core),
      ...actorHandlers(core),
      ...mailHandlers(core),
      ...sessionHandlers(core, net.sessions),
      ...subagentHandlers(core, net, { worktrees, roleFolders: [] }),
    });
    mail.onChange((envelope) => {
      if (envelope.state === "failed") runtime.transaction.afterCommit(() => world.record.failedMail.push(envelope));
    });
    const parts = [net.tower, net.claims, net.train, net.queue, net.fleet];
    this.#subjects = [presence, net.subagents, retention, ...parts.flatMap((part) => Object.values(part))];
    this.#reception = new Reception(net);
    runtime.start();
    for (const subject of this.#subjects) subject.start?.();
  }

  accept(socket) {
    const { dispatcher, core } = this.net;
    this.#sockets = [...this.#sockets.filter(({ isOpen }) => isOpen), socket];
    new Connection(socket, { dispatcher, log: core.runtime.log }, (hello) => this.#reception.receive(hello));
  }

  /** `sb stop`. */
  async stop() {
    this.net.dispatcher.stopping = true;
    const signal = AbortSignal.timeout(10_000);
    await Promise.allSettled(this.#subjects.map(async (subject) => subject.stop?.(signal)));
    await this.net.core.runtime.transaction.committed().catch(() => {});
    this.#world.killServer();
  }

  /** As if it threw on an event that does not matter. The fourth time holds it. */
  crashActor(id, times) {
    this.run(({ core: { runtime } }) => {
      for (let count = 0; count < times && !this.#world.disk.full; count++)
        runtime.supervisor.crashed(runtime.actors.get(id), { type: "poison" }, plantedCrash);
    });
  }

  /** Runs `work` as the server's own code. */
  run(work) {
    this.#world.time.after(0, () => work(this.net), this.process);
  }
}
