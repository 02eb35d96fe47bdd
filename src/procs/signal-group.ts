import { type ChildProcess, spawn } from "node:child_process";

/** Signals a child that was started detached, and all that it started. */
export function signalGroup({ pid, exitCode }: ChildProcess, signal: NodeJS.Signals): void {
  if (!pid) return;
  if (process.platform === "win32") {
    const tree = ["/T", "/F", "/PID", String(pid)];
    if (exitCode === null) spawn("taskkill", tree, { stdio: "ignore", windowsHide: true }).on("error", () => {});
    return;
  }
  try {
    process.kill(-pid, signal);
  } catch {
    // It has ended.
  }
}
