import { spawn } from "node:child_process";
import { closeSync, fstatSync, mkdirSync, openSync, writeSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../../actors/presence/ports.ts";
import { signalGroup } from "../procs/signal-group.ts";

export interface ShellOptions {
  cwd: string;
  env: Environment;
  /** The file that its output is appended to. */
  log: string;
  /** Counts only the time that the computer is awake. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** It outlives the server, and what it starts outlives it. Otherwise its whole process group ends with either. */
  independent?: boolean;
}

export interface ShellOutcome {
  /** Null if a signal ended it. */
  code: number | null;
  signal: NodeJS.Signals | null;
  /** The limit that it was ended for. */
  overran: "time" | "output" | null;
  slept: boolean;
}

export const logMegabytes = 200;
const tickMs = 1000;
/** A gap this long between two ticks was sleep. */
const sleepMs = 30_000;
const graceMs = 3000;

/** Descriptor 3 closes when the server dies or lets go, and the watcher then ends the group. */
const withLifeline = `(trap '' TERM; read _ <&3; kill -KILL 0) & exec /bin/sh -c "$1" 3<&-`;

const isWindows = process.platform === "win32";

/** Runs one of a project's own commands, with stdin closed. */
export function runShell(command: string, options: ShellOptions): Promise<ShellOutcome> {
  const { cwd, env, log, timeoutMs, signal, independent } = options;
  signal?.throwIfAborted();
  mkdirSync(dirname(log), { recursive: true });
  const output = openSync(log, "a");
  return new Promise<ShellOutcome>((resolve, reject) => {
    writeSync(output, `$ ${command}\n`);
    const child = isWindows
      ? spawn(command, { cwd, env, shell: true, windowsHide: true, stdio: ["ignore", output, output] })
      : spawn("/bin/sh", independent ? ["-c", command] : ["-c", withLifeline, "sh", command], {
          cwd,
          env,
          detached: true,
          stdio: ["ignore", output, output, independent ? "ignore" : "pipe"],
        });
    const seen: Pick<ShellOutcome, "overran" | "slept"> = { overran: null, slept: false };
    let [lastTick, awakeMs] = [Date.now(), 0];
    let killer: NodeJS.Timeout | undefined;

    const end = (): void => {
      if (killer) return;
      signalGroup(child, "SIGTERM");
      killer = setTimeout(signalGroup, graceMs, child, "SIGKILL");
    };
    const countTime = (): void => {
      const gap = Date.now() - lastTick;
      lastTick += gap;
      if (gap > sleepMs) seen.slept = true;
      else awakeMs += Math.max(0, gap);
    };
    const tick = (): void => {
      countTime();
      if (awakeMs >= timeoutMs) seen.overran ??= "time";
      if (fstatSync(output).size > logMegabytes * 2 ** 20) seen.overran ??= "output";
      if (seen.overran) end();
    };
    const ticker = setInterval(tick, Math.min(tickMs, timeoutMs));
    const letGo = (): void => {
      countTime();
      clearInterval(ticker);
      clearTimeout(killer);
      signal?.removeEventListener("abort", end);
      child.stdio[3]?.destroy();
    };
    signal?.addEventListener("abort", end);
    child.once("error", (error) => {
      letGo();
      reject(error);
    });
    child.once("exit", (code, endedBy) => {
      if (!independent) signalGroup(child, "SIGKILL");
      letGo();
      resolve({ code, signal: endedBy, ...seen });
    });
  }).finally(() => closeSync(output));
}

/** The last lines of a log, without colours. Empty if it is gone. */
export async function tailOf(log: string, { lines = 40, bytes = 4000 } = {}): Promise<string> {
  const file = await open(log).catch(() => null);
  if (!file) return "";
  try {
    const position = Math.max(0, (await file.stat()).size - bytes);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(bytes), position });
    const text = stripVTControlCharacters(buffer.toString("utf8", 0, bytesRead));
    return text.trimEnd().split("\n").slice(-lines).join("\n");
  } finally {
    await file.close();
  }
}
