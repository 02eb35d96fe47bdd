import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { pipeNoteName } from "./pipe-note.ts";

export interface Paths {
  /** pi's agent folder, which holds the state folder. */
  agent: string;
  state: string;
  /** The Unix socket; on Windows, the note that names the pipe. */
  socket: string;
  config: string;
  database: string;
  lock: string;
  /** Present from `sb stop` until `sb up`. */
  stopped: string;
  /** Present once `sb serve --supervised` has run: from then on, only that starts the server. */
  supervised: string;
  logs: string;
  /** The server's stderr: why it would not start, or how it crashed. */
  serverErrors: string;
  /** Holds the `sb` that agents get on their PATH. */
  bin: string;
}

/** macOS allows the least: 104 bytes, with the closing NUL. */
const longestSocketPath = 103;

export const expandHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => homedir());

export const socketIsFile = process.platform !== "win32";

function socketPath(state: string): string {
  if (!socketIsFile) return join(state, pipeNoteName);
  const inState = join(state, "sb.sock");
  if (Buffer.byteLength(inState) <= longestSocketPath) return inState;
  const hash = process.getBuiltinModule("node:crypto").hash("sha256", state).slice(0, 24);
  // Not TMPDIR, which differs between the programs that must agree on this path.
  return `/tmp/straw-boss-${process.getuid?.()}/${hash}.sock`;
}

export function statePaths(env: NodeJS.ProcessEnv = process.env): Paths {
  const agent = resolve(expandHome(env.PI_CODING_AGENT_DIR || "~/.pi/agent"));
  const state = join(agent, "straw-boss");
  return {
    agent,
    state,
    socket: socketPath(state),
    config: join(state, "config.json"),
    database: join(state, "net.db"),
    lock: join(state, "server.lock"),
    stopped: join(state, "stopped"),
    supervised: join(state, "supervised"),
    logs: join(state, "logs"),
    serverErrors: join(state, "logs", "server.err"),
    bin: join(state, "bin"),
  };
}
