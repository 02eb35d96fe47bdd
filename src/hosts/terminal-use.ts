import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";

async function groupsOf(pid: number): Promise<(string | undefined)[]> {
  if (process.platform !== "linux")
    return (await promisify(execFile)("ps", ["-o", "pgid=,tpgid=", "-p", String(pid)])).stdout.trim().split(/\s+/);
  const stat = await readFile(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [fields[2], fields[5]];
}

/** Keys typed in a terminal reach its foreground process group. A program that an agent's shell started has none. */
export async function terminalUse(pid: number): Promise<"foreground" | "background" | "none"> {
  // Windows has no such groups.
  if (process.platform === "win32") return "foreground";
  const [own, inFront] = await groupsOf(pid).catch(() => []);
  if (!(Number(inFront) > 0)) return "none";
  return own === inFront ? "foreground" : "background";
}
