import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { chmodSync, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import type { ProcessId } from "../../../machines/chart.ts";
import { nodeLine } from "../../protocol/node-program.ts";
import type { Platform, TerminalFacts } from "./port.ts";

export const shellShim = (argv: readonly string[]): string => `#!/bin/sh\n${nodeLine(argv)} "$@"\n`;

/** From a process's group, the group in front at its terminal, and that terminal. */
export const terminalFacts = (group: number, inFront: number, terminal: string): TerminalFacts | null =>
  inFront > 0 ? { terminal, isInFront: group === inFront } : null;

/** `command` keeps the computer awake until its input ends, so it is never signalled, and never outlives the server. */
export function awakeWhile(command: readonly string[], failed: () => void): (on: boolean) => void {
  const [program, ...args] = command;
  let helper: ChildProcess | undefined;
  return (on) => {
    if (!program || on === (helper !== undefined)) return;
    helper?.stdin?.end();
    helper = on ? spawn(program, args, { stdio: ["pipe", "ignore", "ignore"] }) : undefined;
    helper?.on("error", failed).on("exit", (code) => code && failed());
    helper?.stdin?.on("error", () => {});
  };
}

/** What Linux and macOS share. */
export function posix(
  own: Pick<Platform, "factsOf" | "list" | "pathsInUse" | "terminalOf" | "setSessionPriority" | "awakeSwitch">,
): Platform {
  return {
    ...own,
    gaps: [],
    isAlive({ pid, start }: ProcessId) {
      try {
        return own.factsOf(pid)?.start === start;
      } catch {
        // Out of descriptors, say. Not knowing is no death.
        return true;
      }
    },
    holdingInput(argv, folder) {
      // A FIFO that the program holds for writing too never ends.
      const fifo = join(folder, "stdin.fifo");
      if (!existsSync(fifo)) execFileSync("mkfifo", ["-m", "600", fifo]);
      return { argv, stdin: openSync(fifo, "r+") };
    },
    makePrivate: (folder) => chmodSync(folder, 0o700),
    shims: (name, argv) => ({ [name]: shellShim(argv) }),
  };
}
