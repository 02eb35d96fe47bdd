import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Core, Subject } from "../../actors/core.ts";
import { Mail } from "../../actors/mail/mail.ts";
import { Environments } from "../../actors/presence/environments.ts";
import { Presence } from "../../actors/presence/presence.ts";
import { Runtime } from "../../actors/runtime/runtime.ts";
import { Sessions } from "../../actors/session/sessions.ts";
import { Subagents } from "../../actors/subagent/subagents.ts";
import { charts } from "../../machines/charts.ts";
import { Refusal } from "../../machines/refusal.ts";
import { wireBox } from "../box/wire.ts";
import { wireClaims } from "../claims/wire.ts";
import { wireClaude } from "../claude/wire.ts";
import { wireComms } from "../comms/wire.ts";
import { wireFleet } from "../fleet/wire.ts";
import { wireHosts } from "../hosts/wire.ts";
import { HeadlessLauncher } from "../launch/headless-launcher.ts";
import { PiCommand } from "../launch/pi-command.ts";
import { wireLink } from "../link/wire.ts";
import { wireOperate } from "../operate/wire.ts";
import { PageListener } from "../page/page-listener.ts";
import { processes } from "../procs/processes.ts";
import { commands } from "../protocol/commands/index.ts";
import { withoutIdentity } from "../protocol/environment.ts";
import { manifest } from "../protocol/manifest.ts";
import { type Paths, statePaths } from "../protocol/paths.ts";
import { smallMalloc } from "../protocol/start-server.ts";
import { wireQueue } from "../queue/wire.ts";
import { followMove } from "../relocation/follow-move.ts";
import { wireRetention } from "../retention/wire.ts";
import { netDatabase } from "../store/net-database.ts";
import { damaged, openDatabase } from "../store/open-database.ts";
import { SqliteStore } from "../store/sqlite-store.ts";
import { sharedRoleFolders } from "../subagent/roles.ts";
import { GitWorktrees } from "../subagent/worktrees.ts";
import { wireTower } from "../tower/wire.ts";
import { wireTrain } from "../train/wire.ts";
import { actorHandlers } from "./commands/actor.ts";
import { agentHandlers } from "./commands/agent.ts";
import { mailHandlers } from "./commands/mail.ts";
import { pageHandlers } from "./commands/page.ts";
import { serverHandlers } from "./commands/server.ts";
import { sessionHandlers } from "./commands/session.ts";
import { subagentHandlers } from "./commands/subagent.ts";
import { transcriptHandlers } from "./commands/transcript.ts";
import { readConfig } from "./config.ts";
import type { Peer } from "./connection.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Lifecycle } from "./lifecycle.ts";
import { openLog } from "./log.ts";
import type { Net, Spine } from "./net.ts";
import { Reception } from "./reception.ts";
import { listenOnSocket, onRemoval } from "./socket-listener.ts";
import { makePrivate, takeLock, writeShim } from "./state-folder.ts";
import { systemClock } from "./system-clock.ts";
import { yieldsTo } from "./takeover.ts";
import { Tokens } from "./tokens.ts";

const dist = import.meta.dirname;

/** The one place where the actors get their ports. */
async function serve(paths: Paths, unlock: () => void): Promise<void> {
  const config = readConfig(paths.config);
  const { limits } = config;
  const database = openDatabase(paths.database, netDatabase);
  const { log, close: closeLog } = openLog(paths.logs);
  let runtime: Runtime;
  try {
    // With a store of its own, since a store remembers the contexts that it has read.
    await followMove({ database, store: new SqliteStore(database, limits), paths, log });
    runtime = new Runtime({ store: new SqliteStore(database, limits), clock: systemClock, log }, charts);
  } catch (error) {
    throw error instanceof Refusal ? error : damaged(paths.database, error);
  }

  const tokens = new Tokens(runtime.collection("secret"), realpathSync(paths.state));
  const piCommand = new PiCommand(runtime.collection("pi-command"), { tokens, paths, dist });
  const presence = new Presence(runtime, processes);
  const core: Core = {
    runtime,
    presence,
    processes,
    mail: new Mail(runtime, presence, limits),
    environments: new Environments(withoutIdentity(process.env)),
    launcher: new HeadlessLauncher(join(paths.state, "agents"), piCommand),
  };
  const worktrees = new GitWorktrees(join(paths.state, "worktrees"));
  const sessions = new Sessions(core, config);
  const subagents = new Subagents(core, worktrees, limits);

  const dispatcher = new Dispatcher(runtime, commands, limits.requestsPerSecond);
  const listening = { dispatcher, log, frameBytes: limits.frameBytes };
  const page = new PageListener({
    ...listening,
    tokens,
    folder: join(dist, "web"),
    runtime,
    settings: config.page,
  });
  const spine: Spine = {
    core,
    config,
    paths,
    dist,
    tokens,
    piCommand,
    dispatcher,
    page,
    worktrees,
    sessions,
    subagents,
  };
  const net = spine as Net;
  net.hosts = wireHosts(net);
  net.tower = wireTower(net);
  net.claims = wireClaims(net);
  net.train = wireTrain(net);
  net.queue = wireQueue(net);
  net.claude = wireClaude(net);
  net.link = wireLink(net);
  net.fleet = wireFleet(net);
  net.comms = wireComms(net);
  net.box = wireBox(net);
  net.operate = wireOperate(net);
  const parts = [
    net.hosts,
    net.tower,
    net.claims,
    net.train,
    net.queue,
    net.claude,
    net.link,
    net.fleet,
    net.comms,
    net.box,
    net.operate,
    wireRetention(net),
  ];
  const subjects: Subject[] = [presence, subagents, ...parts.flatMap((part) => Object.values(part))];

  const close = async (): Promise<void> => {
    await closeLog();
    database.close();
    unlock();
  };
  const lifecycle = new Lifecycle({ runtime, dispatcher, paths, dist, subjects, close });
  const roleFolders = sharedRoleFolders(paths, dist);
  dispatcher.handle({
    ...serverHandlers(runtime, lifecycle, page, paths),
    ...pageHandlers(page, dispatcher),
    ...agentHandlers(core),
    ...actorHandlers(core),
    ...mailHandlers(core),
    ...transcriptHandlers(core),
    ...sessionHandlers(core, sessions),
    ...subagentHandlers(core, { sessions, subagents }, { worktrees, roleFolders }),
  });

  writeShim(paths, dist);
  await page.listen();
  await runtime.transaction.committed();
  lifecycle.start();
  const reception = new Reception(net);
  // Left unanswered, a newer package's requests go to the next server.
  const receive = (hello: unknown): Promise<Peer> =>
    yieldsTo(hello, net, lifecycle) ? new Promise(() => {}) : reception.receive(hello);
  await listenOnSocket(paths.socket, { ...listening, receive });
  // A sweep of /tmp would leave a server that nobody can reach, and whose lock keeps another from starting.
  if (dirname(paths.socket) !== paths.state) onRemoval(paths.socket, () => lifecycle.restart());
  for (const event of ["SIGTERM", "SIGINT", "SIGHUP", "disconnect"]) process.on(event, () => lifecycle.leave());
  process.on("unhandledRejection", (err) => log.error({ err }, "unhandled rejection"));
  log.info({ version: manifest.version, actors: runtime.actors.all().length }, "server started");
}

async function main(): Promise<void> {
  // They were meant for this process, and not for what it starts.
  for (const name of Object.keys(smallMalloc)) delete process.env[name];
  const paths = statePaths();
  makePrivate(paths);
  const lock = await takeLock(paths);
  // Another server won the race, or `sb stop` came between a pi's decision to start one and now.
  if (lock && !existsSync(paths.stopped)) await serve(paths, () => lock.close());
}

main().catch((error: unknown) => {
  console.error(error instanceof Refusal ? `sb: ${error.message}` : error);
  process.exit(1);
});
