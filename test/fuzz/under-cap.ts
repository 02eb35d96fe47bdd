import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

export const heapCapMb = 96;
export const heapCap = `--max-old-space-size=${heapCapMb}`;

/** How each input past a limit ended, in a process with a small heap. */
export async function outcomesUnderCap() {
  const { stdout } = await promisify(execFile)(process.execPath, [
    heapCap,
    join(import.meta.dirname, "past-limits.ts"),
  ]);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
