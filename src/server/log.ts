import type { Writable } from "node:stream";
import { type Logger, pino } from "pino";
import { createStream } from "rotating-file-stream";

/** An error's message may quote what an agent wrote, so only its class, code and frames are logged. */
function withoutMessage(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length).split("\n");
  const { code, errstr } = error as { code?: string; errstr?: string };
  return {
    type: error.name,
    code,
    errstr,
    at: frames?.filter((line) => line.startsWith("    at ")).map((line) => line.trim()),
  };
}

export function openLog(folder: string): { log: Logger; close(): Promise<void> } {
  const open = (): Writable =>
    // A full disk must not end the server.
    (createStream("server.log", { path: folder, size: "5M", rotate: 3, mode: 0o600 }) as Writable).on(
      "error",
      () => {},
    );
  let file = open();
  function write(line: string): void {
    if (!file.destroyed) return void file.write(line);
    // An error ends the stream for good, and may have left half a line.
    file = open();
    file.write(`\n${line}`);
  }
  return {
    log: pino({ base: { pid: process.pid }, serializers: { err: withoutMessage } }, { write }),
    close: () => new Promise((resolve) => file.end(resolve)),
  };
}
