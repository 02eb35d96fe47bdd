import { existsSync, readFileSync } from "node:fs";
import { watch } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../protocol/refusal.ts";
import type { LocalCall } from "../local-command.ts";

const levels: Readonly<Record<number, string>> = { 30: "info", 40: "warn", 50: "error" };

function readLines(path: string): string[] {
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1).filter(Boolean) : [];
}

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
  let seen = readLines(file);
  for (const line of [...readLines(paths.serverErrors).slice(-20), ...seen].slice(-lines)) show(line);
  if (!existsSync(paths.logs)) throw new Refusal("no-server", "there is no log yet. Start the server with: sb up");
  if (!follow) return;
  for await (const _ of watch(paths.logs)) {
    const now = readLines(file);
    const hasRotated = now[0] !== seen[0];
    for (const line of now.slice(hasRotated ? 0 : seen.length)) show(line);
    seen = now;
  }
}
