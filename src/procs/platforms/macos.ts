import { execFile, spawnSync } from "node:child_process";
import { basename } from "node:path";
import { promisify } from "node:util";
import type { SeenProcess } from "../../../machines/procs/ownership.ts";
import { isShared, marksOf, type Platform, type ProcessFacts } from "./port.ts";
import { awakeWhile, posix, terminalFacts } from "./posix.ts";

const columns = "pid=,ppid=,stat=,rss=,time=,lstart=,command=";
const row = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(\d+)\s+([\d:.]+)\s+(\w+ \w+ +\d+ [\d:]+ \d+) +(.*)$/;
const options = {
  encoding: "utf8",
  env: { PATH: "/usr/bin:/bin:/usr/sbin", LC_ALL: "C", TZ: "UTC" },
  maxBuffer: 256 * 1024 * 1024,
  timeout: 30_000,
} as const;

const output = async (program: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, options)).stdout;

const nameIn = (command: string): string => basename(command.split(" ")[0] ?? "");

function rowsOf(text: string): SeenProcess[] {
  return text.split("\n").flatMap((line) => {
    const [, pid, parent, state, kilobytes, time = "", start = "", command = ""] = line.match(row) ?? [];
    if (!state || state.startsWith("Z")) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      start,
      startedAt: Date.parse(`${start} UTC`),
      cpuMs: time.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0) * 1000,
      isRunnable: state.startsWith("R"),
      memory: Number(kilobytes) * 1024,
      command,
      marks: {},
      isShared: isShared(nameIn(command), command),
    };
  });
}

/** `ps -E` prints the environment right after the arguments. Only what it adds counts, so an argument is no mark. */
export function processesOf(plain: string, withEnvironments: string): SeenProcess[] {
  const longer = new Map(rowsOf(withEnvironments).map((process) => [process.pid, process]));
  return rowsOf(plain).map((process) => {
    const other = longer.get(process.pid);
    if (other?.start !== process.start || !other.command.startsWith(process.command)) return process;
    return { ...process, marks: marksOf(other.command.slice(process.command.length).split(" ")) };
  });
}

function factsOf(pid: number): ProcessFacts | null {
  const { stdout, error } = spawnSync("ps", ["-o", columns, "-p", String(pid)], options);
  if (error) throw error;
  const [found] = rowsOf(stdout);
  return found ? { ...found, name: nameIn(found.command) } : null;
}

async function pathsInUse(): Promise<Map<number, string[]>> {
  const paths = new Map<number, string[]>();
  let own: string[] = [];
  for (const line of (await output("lsof", "-nPw", "-Fpn")).split("\n")) {
    if (line.startsWith("n")) own.push(line.slice(1));
    if (!line.startsWith("p")) continue;
    own = [];
    paths.set(Number(line.slice(1)), own);
  }
  return paths;
}

export const macos = (): Platform =>
  posix({
    factsOf,
    pathsInUse,
    list: async () =>
      processesOf(await output("ps", "-axww", "-o", columns), await output("ps", "-axwwE", "-o", columns)),
    async terminalOf(pid) {
      const [group, inFront, terminal = ""] = (await output("ps", "-o", "pgid=,tpgid=,tty=", "-p", String(pid)))
        .trim()
        .split(/\s+/);
      return terminalFacts(Number(group), Number(inFront), terminal);
    },
    awakeSwitch: (failed) => awakeWhile(["caffeinate", "-i", "cat"], failed),
  });
