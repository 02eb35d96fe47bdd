import type { ChildProcess } from "node:child_process";
import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../machines/refusal.ts";
import { tokenVariable, withoutIdentity } from "./environment.ts";
import { newestDist } from "./newest-package.ts";
import { nodeProgram } from "./node-program.ts";
import { openSocket } from "./open-socket.ts";
import type { Paths } from "./paths.ts";
import { isPipeNote } from "./pipe-note.ts";

/** Asks `sb serve` to start the server again. */
export const restartExitCode = 75;

const smallHeap = (): string[] => [
  // Left alone, V8 lets a busy heap grow to several times what is live in it. Node 22 has only the flag that also
  // cuts the young generation to 1 MB, which makes it collect four times as often. A stand-in can be Node 22.
  Number.parseInt(process.versions.node, 10) < 24 || nodeProgram() !== process.execPath
    ? "--optimize-for-size"
    : "--memory-saver-mode",
  "--max-semi-space-size=4",
  "--heap-growing-percent=10",
  // What joining agents leave behind would teach V8 to put each request's garbage among the old objects.
  "--no-allocation-site-pretenuring",
  // This compiler leaves 10 to 25 MB of freed memory that the system never gets back.
  "--no-maglev",
];
/** glibc would keep a pool of freed memory for each of V8's threads, and large freed blocks as well. */
export const smallMalloc = { MALLOC_ARENA_MAX: "1", MALLOC_MMAP_THRESHOLD_: "131072" };
export const startMs = 30_000;
const errorFileBytes = 1024 * 1024;

export function isListening(socketPath: string): Promise<boolean> {
  // Anybody can listen on a dead server's pipe, and must not keep the next server from starting.
  if (isPipeNote(socketPath)) {
    return openSocket(socketPath).then(
      (socket) => socket.destroy().destroyed,
      () => false,
    );
  }
  return new Promise((resolve) => {
    const socket = connect(socketPath, () => {
      socket.destroy();
      resolve(true);
    }).on("error", () => resolve(false));
  });
}

export function serverCommand(dist: string, paths: Paths): { args: string[]; env: Record<string, string> } {
  return {
    args: ["--disable-warning=ExperimentalWarning", ...smallHeap(), join(newestDist(dist, paths), "sb-server.cjs")],
    env: { ...withoutIdentity(process.env), PI_CODING_AGENT_DIR: paths.agent, ...smallMalloc },
  };
}

/** `offset` is where its words begin in the error file. */
export function spawnServer(dist: string, paths: Paths): { server: ChildProcess; offset: number } {
  mkdirSync(paths.logs, { recursive: true, mode: 0o700 });
  const errors = openSync(paths.serverErrors, "a", 0o600);
  // By its path: Windows truncates nothing through a descriptor that appends.
  if (fstatSync(errors).size > errorFileBytes) truncateSync(paths.serverErrors);
  const offset = fstatSync(errors).size;
  const { args, env } = serverCommand(dist, paths);
  const { spawn } = process.getBuiltinModule("node:child_process");
  const server = spawn(nodeProgram(), args, {
    env,
    cwd: paths.state,
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", errors],
  });
  closeSync(errors);
  server.on("error", () => {}).unref();
  return { server, offset };
}

const serviceCommand = "systemctl start straw-boss";

export const startCommand = (paths: Paths): string => (existsSync(paths.supervised) ? serviceCommand : "sb up");

export const stoppedText = (paths: Paths): string => `Stopped, until ${startCommand(paths)}.`;

/** A server beside the service would lack its environment, such as the model's key, and keep it from starting. */
function leaveToService(paths: Paths): void {
  if (!existsSync(paths.supervised)) return;
  throw new Refusal(
    "no-server",
    `only its service starts this server. Run ${serviceCommand} as root, or delete ${paths.supervised} to do without the service.`,
  );
}

/** Starts a detached server and waits until one listens. If several start at once, the lock picks one. */
export async function startServer(dist: string, paths: Paths, signal?: AbortSignal): Promise<void> {
  leaveToService(paths);
  const { server, offset } = spawnServer(dist, paths);
  for (const deadline = Date.now() + startMs; Date.now() < deadline; await sleep(10, null, { signal })) {
    const ended = server.exitCode !== null || server.signalCode !== null;
    if (await isListening(paths.socket)) return;
    if (ended) break;
  }
  const said = readFileSync(paths.serverErrors).subarray(offset).toString().trim();
  // It may have served others meanwhile, and the next one can start as usual.
  if (server.signalCode === "SIGKILL" && !said) throw new Refusal("no-server", "the server was killed as it started.");
  if (server.pid === undefined && !existsSync(process.execPath))
    throw new Refusal(
      "start-failed",
      `${process.execPath} is gone, and no node is on the PATH. In a new shell, run: sb up`,
    );
  const cause = said || `It could not say why. Is the disk of ${paths.state} full? See: sb doctor`;
  throw new Refusal("start-failed", said.match(/^sb: (.*)$/m)?.[1]?.trim() ?? `the server did not start. ${cause}`);
}

export const stoppedByBoss = (code: string): Refusal =>
  new Refusal(code, "the boss has stopped the server. Go on without it, until the boss types /boss up or sb up.");

/** A deliberate stop is the boss's to lift. No server can say who calls, so an agent is known by its token alone. */
export function liftStop(paths: Paths, isBoss = !process.env[tokenVariable]): void {
  if (!existsSync(paths.stopped)) return;
  if (!isBoss) throw stoppedByBoss("forbidden");
  rmSync(paths.stopped, { force: true });
}

/** Lifts a deliberate stop, and starts the server unless it runs. */
export async function bringUp(dist: string, paths: Paths, { isBoss }: { isBoss?: boolean } = {}): Promise<void> {
  const isUp = await isListening(paths.socket);
  if (!isUp) leaveToService(paths);
  liftStop(paths, isBoss);
  if (!isUp) await startServer(dist, paths);
}
