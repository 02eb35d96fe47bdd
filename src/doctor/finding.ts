import { execFile } from "node:child_process";
import type { Finding } from "../protocol/commands/doctor.ts";

export type Verdict = Omit<Finding, "check">;

export const ok = (text: string): Verdict => ({ level: "ok", text, fix: null });
export const warning = (text: string, fix: string): Verdict => ({ level: "warning", text, fix });
export const problem = (text: string, fix: string): Verdict => ({ level: "problem", text, fix });

/** What a program prints, or null if it is missing, fails or hangs. It runs outside any project, and outside the net. */
export function outputOf(program: string, ...args: string[]): Promise<string | null> {
  // On Windows pi is a batch file, which only a shell starts.
  const shell = process.platform === "win32" && program === "pi";
  const env = { ...process.env, STRAW_BOSS: "off", PI_OFFLINE: "1" };
  const options = { cwd: "/", env, timeout: 30_000, shell, windowsHide: true };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout) => resolve(error ? null : stdout.trim())).stdin?.end();
  });
}

export function versionVerdict(name: string, printed: string | null, least: string, fix: string): Verdict {
  const version = printed?.match(/\d+\.\d+[\w.]*/)?.[0];
  if (!version) return problem(`${name} is not on PATH, or does not run`, fix);
  const isTooOld = version.localeCompare(least, "en", { numeric: true }) < 0;
  return isTooOld ? problem(`${name} ${version} is older than ${least}`, fix) : ok(`${name} ${version}`);
}
