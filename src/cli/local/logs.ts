import { on } from "node:events";
import { existsSync, statSync, watch } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../protocol/refusal.ts";
import { linesBackwards } from "../../transcript/lines-backwards.ts";
import type { LocalCall } from "../local-command.ts";

const levels: Readonly<Record<number, string>> = { 30: "info", 40: "warn", 50: "error" };

/** The last whole lines that begin at `from` or later, oldest first, and where the next one will begin. */
async function tailOf(path: string, count: number, from = 0): Promise<{ lines: string[]; next: number }> {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const lines: string[] = [];
  let next = size;
  for await (const { text, offset } of linesBackwards(path, size)) {
    if (offset < from || lines.length === count) break;
    // Without its newline, it is still being written.
    if (offset + Buffer.byteLength(text) >= size) next = offset;
    else lines.push(text);
  }
  return { lines: lines.reverse(), next };
}

const identityOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;

export default async function logs({
  input,
  paths,
  print,
}: LocalCall<{ lines?: number; follow?: boolean }>): Promise<undefined> {
  const { lines = 100, follow } = input;
  if (!Number.isInteger(lines) || lines < 1) throw new Refusal("usage", "--lines takes a whole number above 0.");
  const show = (line: string): void => {
    // A line that a crash or a full disk cut short is shown as it is.
    if (!/"msg":".*"}$/.test(line) || line.lastIndexOf('{"level"') !== 0) return void print({ msg: line }, line);
    const record = JSON.parse(line) as { time: number; level: number; msg: string; pid: number };
    const { time, level, msg, pid: _pid, ...fields } = record;
    const rest = Object.keys(fields).length > 0 ? ` ${JSON.stringify(fields)}` : "";
    print(record, `${new Date(time).toISOString()} ${levels[level]} ${msg}${rest}`);
  };
  const file = join(paths.logs, "server.log");
  if (!existsSync(paths.logs)) throw new Refusal("no-server", "there is no log yet. Start the server with: sb up");
  let followed = identityOf(file);
  const [errors, last] = await Promise.all([tailOf(paths.serverErrors, 20), tailOf(file, lines)]);
  for (const line of [...errors.lines, ...last.lines].slice(-lines)) show(line);
  if (!follow) return;
  let { next } = last;
  const rotated = `${file}.1`;
  async function showFrom(path: string): Promise<void> {
    const gained = await tailOf(path, Number.POSITIVE_INFINITY, next);
    // After a rotation during the reading, the next look finds it under its new name.
    if (identityOf(path) !== followed) return;
    next = gained.next;
    for (const line of gained.lines) show(line);
  }
  const changes = on(watch(paths.logs), "change");
  // First for what was written before the watch began.
  do {
    const identity = identityOf(file);
    if (identity !== followed) {
      // The line that fills a file is written just before its rotation.
      await showFrom(rotated);
      [followed, next] = [identity, 0];
    }
    await showFrom(file);
  } while (!(await changes.next()).done);
}
