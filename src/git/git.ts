import { spawn } from "node:child_process";
import type { Environment } from "../../actors/presence/ports.ts";
import { signalGroup } from "../procs/signal-group.ts";

export interface GitOptions {
  /** By default, the server's own. */
  env?: Environment;
  input?: string;
  signal?: AbortSignal;
}

export interface GitOutcome {
  code: number;
  stdout: string;
  stderr: string;
}

const outputMegabytes = 256;
/** A program that a hook leaves running keeps git's pipes open. What git itself wrote has been read by then. */
const drainMs = 200;

const verbOf = (args: readonly string[]): string | undefined =>
  args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");

/** For commands whose exit code is the answer. Throws only if git could not run to its end. */
export function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitOutcome> {
  const { input, signal } = options;
  // Optional locks off: a status that refreshes the index would make an agent's own git fail.
  const env = { ...(options.env ?? process.env), GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0" };
  return new Promise((resolve, reject) => {
    // Without a terminal, or ssh would ask for a passphrase on that of `sb serve`, where nobody looks.
    const detached = process.platform !== "win32";
    const child = spawn("git", ["-C", cwd, ...args], { env, signal, detached, windowsHide: true });
    const output = { stdout: "", stderr: "" };
    let draining: NodeJS.Timeout | undefined;
    const fail = (cause: string): void => reject(new Error(`git ${verbOf(args)} ${cause}`));
    const settle = (code: number | null, endedBy: string | null): void => {
      clearTimeout(draining);
      // They go on flowing, since a closed pipe would end that program.
      for (const pipe of [child.stdout, child.stderr]) pipe?.removeAllListeners("data");
      if (code === null) fail(`was ended by ${endedBy}`);
      else resolve({ code, ...output });
    };
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text: string) => {
        if (output[name].length < outputMegabytes * 2 ** 20) output[name] += text;
        else {
          fail(`printed over ${outputMegabytes} MB`);
          child.kill();
        }
      });
    }
    child.on("error", ({ message }) => {
      // Git leaves its ssh or hook running.
      signalGroup(child, "SIGTERM");
      fail(signal?.reason?.name === "TimeoutError" ? "took too long, and was stopped" : `could not run: ${message}`);
    });
    child.on("exit", (code, endedBy) => {
      // In a busy process the timer can come due before the pipes have had their turn.
      draining = setTimeout(() => setImmediate(settle, code, endedBy), drainMs);
    });
    child.on("close", settle);
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Its output without the last newline. Throws with git's own words. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await tryGit(cwd, args, options);
  if (code !== 0) throw new Error(`git ${verbOf(args)} failed: ${(stderr || stdout).trim()}`);
  return stdout.replace(/\n$/, "");
}

/** The commit that a revision names, or null. */
export async function commitOf(cwd: string, revision: string): Promise<string | null> {
  const { code, stdout } = await tryGit(cwd, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
  return code === 0 ? stdout.trim() : null;
}
