import { execFile } from "node:child_process";
import type { Environment } from "../../actors/presence/ports.ts";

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

const verbOf = (args: readonly string[]): string | undefined =>
  args.find((arg, index) => arg !== "-c" && args[index - 1] !== "-c");

/** For commands whose exit code is the answer. Throws only if git could not run to its end. */
export function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitOutcome> {
  // Optional locks off: a status that refreshes the index would make an agent's own git fail.
  const env = { ...(options.env ?? process.env), GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0" };
  const settings = { env, signal: options.signal, windowsHide: true, maxBuffer: 256 * 1024 * 1024 };
  return new Promise((resolve, reject) => {
    const child = execFile("git", ["-C", cwd, ...args], settings, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === "number") resolve({ code, stdout, stderr });
      else reject(new Error(`git ${verbOf(args)} could not run: ${error?.message}`));
    });
    child.stdin?.on("error", () => {}).end(options.input);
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
