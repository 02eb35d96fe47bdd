import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";

/** Its process group, the group in front at its terminal, and that terminal. */
async function terminalFacts(pid: number): Promise<(string | undefined)[]> {
  if (process.platform !== "linux")
    return (await promisify(execFile)("ps", ["-o", "pgid=,tpgid=,tty=", "-p", String(pid)])).stdout.trim().split(/\s+/);
  const stat = await readFile(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [fields[2], fields[5], fields[4]];
}

/** Keys typed in a terminal reach its foreground process group. A program that an agent's shell started has none. */
export async function terminalUse(pid: number): Promise<"foreground" | "background" | "none"> {
  // Windows has no such groups.
  if (process.platform === "win32") return "foreground";
  const [own, inFront] = await terminalFacts(pid).catch(() => []);
  if (!(Number(inFront) > 0)) return "none";
  return own === inFront ? "foreground" : "background";
}

/** False for a program in a terminal of its own, such as an editor's, inside the other's. */
export async function sharesTerminal(pid: number, other: number): Promise<boolean> {
  if (pid === other || process.platform === "win32") return true;
  const [own, theirs] = await Promise.all([pid, other].map(async (id) => (await terminalFacts(id).catch(() => []))[2]));
  return own !== undefined && own === theirs;
}
