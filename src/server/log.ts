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
  const file = createStream("server.log", { path: folder, size: "5M", rotate: 3, mode: 0o600 });
  // A full disk must not end the server.
  (file as Writable).on("error", () => {});
  return {
    log: pino({ base: { pid: process.pid }, serializers: { err: withoutMessage } }, file),
    close: () => new Promise((resolve) => file.end(resolve)),
  };
}
