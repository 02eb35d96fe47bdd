import { execFile } from "node:child_process";
import type { Environment } from "../../actors/presence/ports.ts";
import { inTime } from "../protocol/in-time.ts";

/** Every byte that tmux's parser might act on is written in octal, so a word stays one word. */
const quoted = (word: string): string =>
  `"${Buffer.from(word)
    .toString("latin1")
    .replaceAll(/[^\w ./:@=,-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;

/** For the arguments that tmux expands as formats, such as names. */
export const literal = (text: string): string => text.replaceAll("#", "##");

export interface TmuxCall {
  socket: string;
  env: Environment;
  timeoutMs: number;
  startsServer?: boolean;
}

/** Runs commands, and returns what they print. They travel on stdin: they can hold keys, and argv is public. */
export async function runTmux(commands: readonly (readonly string[])[], call: TmuxCall): Promise<string> {
  const { socket, env, timeoutMs, startsServer } = call;
  const args = ["-u", "-S", socket, ...(startsServer ? ["start-server", ";"] : []), "source-file", "-"];
  const options = { env, cwd: "/", windowsHide: true, maxBuffer: 64 * 1024 * 1024 };
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const child = execFile("tmux", args, options, (error, stdout, stderr) =>
    error ? reject(new Error(`tmux: ${(stderr || stdout).trim() || error.message}`)) : resolve(stdout),
  );
  child.stdin?.on("error", () => {}).end(`${commands.map((words) => words.map(quoted).join(" ")).join(" ; ")}\n`);
  // Not execFile's timeout: a hung server holds the client's pipes open, and the callback waits for them.
  const output = await inTime(timeoutMs, promise);
  if (output !== undefined) return output;
  child.kill("SIGKILL");
  throw new Error(`tmux at ${socket} does not answer`);
}
