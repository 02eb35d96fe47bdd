import { readFileSync } from "node:fs";
import { readdir, readFile, readlink, writeFile } from "node:fs/promises";
import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { SeenProcess } from "../../../machines/procs/ownership.ts";
import { isShared, marksOf, type Platform, type ProcessFacts } from "./port.ts";
import { awakeWhile, posix, terminalFacts } from "./posix.ts";

/** /proc counts in USER_HZ, which is 100 whatever the kernel's own rate. */
const tickMs = 10;
const readsAtOnce = 32;
/** Linux lets a user change one group's priority in this time. */
const groupPauseMs = 100;
const groupTries = 20;
const inhibit = ["systemd-inhibit", "--what=idle:sleep", "--who=Straw Boss", "--why=Agents work", "cat"];
/** It has ended, or is another user's, or guards its memory as ssh-agent does. */
const outOfSight = new Set(["ENOENT", "ESRCH", "EACCES", "EPERM"]);

function unseen(error: unknown): null {
  if (outOfSight.has((error as NodeJS.ErrnoException).code ?? "")) return null;
  throw error;
}

/** `field(n)` is as proc(5) numbers them. */
function statOf(pid: number): { name: string; state: string; field(position: number): number } | null {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    return unseen(error);
  }
  // The command's name is in parentheses, and may hold anything.
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  const [state = ""] = fields;
  if ("ZX".includes(state)) return null;
  return { name: stat.slice(stat.indexOf("(") + 1, nameEnd), state, field: (position) => Number(fields[position - 3]) };
}

async function eachProcess<Result>(read: (pid: number) => Promise<Result | null>): Promise<Result[]> {
  const pids = (await readdir("/proc")).map(Number).filter(Boolean).values();
  const results: Result[] = [];
  const reader = async (): Promise<void> => {
    for (const pid of pids) {
      const result = await read(pid);
      if (result) results.push(result);
    }
  };
  await Promise.all(Array.from({ length: readsAtOnce }, reader));
  return results;
}

async function pathsOf(pid: number): Promise<[number, string[]]> {
  const descriptors = (await readdir(`/proc/${pid}/fd`).catch(unseen)) ?? [];
  const links = ["cwd", "exe", ...descriptors.map((descriptor) => `fd/${descriptor}`)];
  const paths = await Promise.all(links.map((link) => readlink(`/proc/${pid}/${link}`).catch(unseen)));
  return [pid, paths.filter((path) => path !== null)];
}

export function linux(): Platform {
  // Start times count from the boot, so without this a process after a reboot could pass for one before it.
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8);

  function factsOf(pid: number): ProcessFacts | null {
    const stat = statOf(pid);
    return stat && { pid, parent: stat.field(4), name: stat.name, start: `${boot}.${stat.field(22)}` };
  }

  function list(): Promise<SeenProcess[]> {
    const bootedAt = Math.round(Date.now() - uptime() * 1000);
    const pageBytes = 2 ** Math.round(Math.log2(process.memoryUsage.rss() / (statOf(process.pid)?.field(24) ?? 1)));
    return eachProcess(async (pid) => {
      const stat = statOf(pid);
      const isKernelThread = stat?.field(23) === 0;
      if (!stat || isKernelThread) return null;
      // Not synchronous: these wait for a process that is stuck on a disk.
      const [environment, command] = await Promise.all(
        ["environ", "cmdline"].map((file) => readFile(`/proc/${pid}/${file}`, "utf8").catch(unseen)),
      );
      const facts = factsOf(pid);
      // If the pid changed hands meanwhile, these marks are another process's.
      if (facts?.start !== `${boot}.${stat.field(22)}`) return null;
      const words = command?.replaceAll("\0", " ").trim() ?? "";
      return {
        ...facts,
        startedAt: bootedAt + stat.field(22) * tickMs,
        cpuMs: (stat.field(14) + stat.field(15)) * tickMs,
        isRunnable: stat.state === "R",
        memory: stat.field(24) * pageBytes,
        command: words.slice(0, 1000) || stat.name,
        marks: marksOf(environment?.split("\0") ?? []),
        isShared: isShared(stat.name, words),
      };
    });
  }

  const system: Platform = posix({
    factsOf,
    list,
    pathsInUse: async () => new Map(await eachProcess(pathsOf)),
    async terminalOf(pid) {
      const stat = statOf(pid);
      return stat && terminalFacts(stat.field(5), stat.field(8), String(stat.field(7)));
    },
    // See autogroup in sched(7).
    async setSessionPriority({ pid, start }, nice) {
      for (let tries = 0; tries < groupTries && system.isAlive({ pid, start }); tries++) {
        const error = await writeFile(`/proc/${pid}/autogroup`, `${nice}`, { flag: "r+" }).catch((it) => it);
        if (error?.code !== "EAGAIN") return;
        await sleep(groupPauseMs);
      }
    },
    // Only a computer with a login session goes to sleep when idle.
    awakeSwitch: (failed) => awakeWhile(process.env.XDG_RUNTIME_DIR ? inhibit : [], failed),
  });
  return system;
}
