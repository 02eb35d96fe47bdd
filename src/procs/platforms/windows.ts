import { execFileSync } from "node:child_process";
import { userInfo } from "node:os";
import { win32 } from "node:path";
import type { SeenProcess } from "../../../machines/procs/ownership.ts";
import { isShared, type Platform, type ProcessFacts } from "./port.ts";
import { shellShim } from "./posix.ts";
import { type Win32Process, win32Api } from "./win32-api.ts";

const msFrom1601To1970 = 11_644_473_600_000;

function seen({ created, program, command, ...facts }: Win32Process): SeenProcess & ProcessFacts {
  const name = win32.parse(program).name;
  return {
    ...facts,
    name,
    start: String(created),
    startedAt: Number(created / 10_000n) - msFrom1601To1970,
    command: command.slice(0, 1000) || program,
    marks: {},
    isRunnable: false,
    isShared: isShared(name, command),
  };
}

/** Holds the write end of its child's input, and ends with it. */
const keeper = `require("node:child_process")
  .spawn(process.argv[1], process.argv.slice(2), { stdio: ["pipe", "ignore", "inherit"], windowsHide: true })
  .on("exit", (code) => process.exit(code ?? 1))`;

export function windows(): Platform {
  const api = win32Api();
  function factsOf(pid: number): (SeenProcess & ProcessFacts) | null {
    const found = api.read(pid);
    if (!found) return null;
    // Windows keeps the pid of a parent that has ended, and may have given it to a younger process.
    const parent = api.read(found.parent);
    return seen({ ...found, parent: parent && parent.created <= found.created ? parent.pid : 0 });
  }
  return {
    gaps: [
      "Windows does not show a process's environment, so what a subagent or check leaves running is not ended.",
      "Windows does not show a process's folder, so the reaper keeps every worktree.",
    ],
    factsOf,
    isAlive: ({ pid, start }) => String(api.read(pid)?.created) === start,
    list: async () => api.pids().flatMap((pid) => factsOf(pid) ?? []),
    // A console has no groups in front and behind.
    terminalOf: async () => ({ terminal: "console", isInFront: true }),
    pathsInUse: () => Promise.reject(new Error("Windows does not show which processes work in a folder")),
    awakeSwitch: () => api.keepAwake,
    holdingInput: (argv) => ({ argv: [process.execPath, "-e", keeper, "--", ...argv], stdin: "ignore" }),
    makePrivate(folder) {
      execFileSync("icacls", [folder, "/inheritance:r", "/grant:r", `${userInfo().username}:(OI)(CI)F`], {
        windowsHide: true,
      });
    },
    // pi's shell there is Git Bash.
    shims: (name, argv) => ({
      [name]: shellShim(argv),
      [`${name}.cmd`]: `@${argv.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ")} %*\r\n`,
    }),
  };
}
