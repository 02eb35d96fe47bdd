import type { Stats } from "node:fs";
import { lstat, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Refusal } from "../../machines/refusal.ts";
import { inTime } from "../protocol/in-time.ts";

const settingsBytes = 256 * 1024;
const patienceMs = 3000;

function faultOf(file: Stats): string | null {
  if (file.isDirectory()) return null;
  if (file.isFile()) return file.size > settingsBytes ? `is over 256 KB (${file.size} bytes)` : null;
  if (file.isFIFO()) return "is a FIFO";
  return file.isSocket() ? "is a socket" : "is a device";
}

async function settingsFault(path: string): Promise<string | null> {
  try {
    return faultOf(await stat(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ELOOP") return "is a loop of links";
    if (code !== "ENOENT" && code !== "ENOTDIR") return `cannot be read (${code})`;
    if (await lstat(path).catch(() => null)) return "is a dangling link";
    const [entry, target] = await Promise.all([lstat, stat].map((look) => look(dirname(path)).catch(() => null)));
    return entry && !target ? "lies behind a dangling link" : null;
  }
}

async function inspect(folder: string): Promise<void> {
  if (!(await stat(folder).catch(() => null))?.isDirectory())
    throw new Refusal("no-folder", `the folder ${folder} does not exist.`);
  const path = join(folder, ".pi", "settings.json");
  const fault = await settingsFault(path);
  if (fault)
    throw new Refusal("bad-settings", `${path} ${fault}. Make it a regular file of at most 256 KB, or remove it.`);
}

/** pi reads a folder's settings whole at its start, and would hang on a FIFO. This never opens the file. */
export async function checkFolder(folder: string): Promise<void> {
  const inspected = inspect(folder).then(() => true);
  if (!(await inTime(patienceMs, inspected)))
    throw new Refusal("no-folder", `the file system of ${folder} does not answer.`);
}
